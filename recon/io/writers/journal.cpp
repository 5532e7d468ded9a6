#include "recon/io/writers/journal.h"

#include <nlohmann/json.hpp>

#include "recon/io/input_file.h"

namespace feldspar {
namespace {

using nlohmann::json;

constexpr int format_version = 2;
constexpr std::int64_t max_journal_bytes = 16 << 20;

void append(const File& file, const json& entry) {
  file.write_at(file.size(), entry.dump(-1, ' ', false, json::error_handler_t::replace) + '\n');
}

void read_opening(const fs::path& path, const json& entry, Journal& journal) {
  if (entry.at("format_version").get<int>() > format_version) {
    throw bad_file(path, "was written by a later release of Feldspar",
                   "Resume with that release, or remove the file to start again.");
  }
  entry.at("traits").get_to(journal.traits);
  entry.at("partial_bytes").get_to(journal.partial_bytes);
  entry.at("slices").get_to(journal.slices);
  if (entry.contains("guessed_range"))
    journal.guessed_range = entry.at("guessed_range").get<std::array<double, 2>>();
}

void read_entry(const json& entry, Journal& journal) {
  journal.run = entry.value("run", journal.run);
  if (entry.contains("whole")) journal.whole = entry.at("whole").get<std::string>();
  journal.recoded = entry.value("recoded", journal.recoded);
  journal.floats_bytes = entry.value("floats_bytes", journal.floats_bytes);
  if (!entry.contains("finished")) return;
  const auto [first, count] = entry.at("finished").get<std::array<std::int64_t, 2>>();
  if (first >= 0 && first < journal.slices && count <= journal.slices - first) {
    journal.finished.add({first, count});
  }
}

}  // namespace

Journal read_journal(const File& file) {
  const std::string text = file.read_up_to(0, max_journal_bytes);
  Journal journal;
  std::size_t start = 0;
  try {
    for (std::size_t end = 0; (end = text.find('\n', start)) != text.npos; start = end + 1) {
      const json entry = json::parse(text.substr(start, end - start));
      start == 0 ? read_opening(file.path(), entry, journal) : read_entry(entry, journal);
    }
  } catch (const json::exception&) {
    if (start == 0) return {};
  }
  journal.sound_bytes = static_cast<std::int64_t>(start);
  return journal;
}

void append_opening(const File& file, const Journal& journal) {
  json entry = json::object();
  // Earlier releases can resume any run but one with a guessed range.
  entry["format_version"] = journal.guessed_range ? format_version : 1;
  if (journal.guessed_range) entry["guessed_range"] = *journal.guessed_range;
  entry["slices"] = journal.slices;
  entry["partial_bytes"] = journal.partial_bytes;
  entry["traits"] = journal.traits;
  append(file, entry);
}

void append_run(const File& file, const std::string& run) { append(file, {{"run", run}}); }

void append_finished(const File& file, SliceRange slices, std::int64_t floats_bytes) {
  json entry{{"finished", {slices.first, slices.count}}};
  if (floats_bytes > 0) entry["floats_bytes"] = floats_bytes;
  append(file, entry);
}

void append_whole(const File& file, const std::string& stamp, bool recoded) {
  json entry{{"whole", stamp}};
  if (recoded) entry["recoded"] = true;
  append(file, entry);
}

}  // namespace feldspar
