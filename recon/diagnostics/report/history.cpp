#include "recon/diagnostics/report/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "recon/base/os/file.h"
#include "recon/base/text.h"
#include "recon/diagnostics/report/report_files.h"

// A run's file is named TIME_SERIAL_JOB_MICROSECONDS.json, so that a listing is the index and a run
// opens one earlier profile at most.
namespace feldspar {
namespace {

constexpr std::size_t least_usual_runs = 2;
constexpr std::size_t most_usual_runs = 9;

/// Leaves out driver, release and file systems: that one of them made things slower is the news.
std::string job_key(const RunReport& report) {
  const Profile& profile = report.profile;
  if (!profile.error.empty()) return "failed";
  const Workload& work = profile.workload;
  std::string job = fmt::format("{} {} {} {} {} {} {} {} {} {} {}", report.machine.cpu.model,
                                profile.device, profile.threads, profile.kernel, work.columns,
                                work.rows, work.views, work.voxels, report.conditions.scan_format,
                                report.conditions.output_format, report.conditions.new_gpu_context);
  for (const StageTotal& total : profile.stages)
    job += fmt::format(" {} {}", total.name(), total.work);
  return fmt::format("{:016x}", std::hash<std::string>{}(job));
}

std::string file_name(const RunReport& report) {
  // Windows allows no colon in a name.
  std::string time = report.recorded_at;
  std::ranges::replace(time, ':', '.');
  const auto serial = std::chrono::system_clock::now().time_since_epoch().count();
  return fmt::format("{}_{}_{}_{:.0f}.json", time, serial, job_key(report),
                     report.profile.wall_s * 1e6);
}

std::optional<History::Entry> entry_of(const std::filesystem::path& file) {
  const std::string stem = path_text(file.stem());
  const auto parts = split(stem, "_");
  if (file.extension() != ".json" || parts.size() != 4 || !parse_number(parts[3]))
    return std::nullopt;
  History::Entry entry{file, std::string(parts[0]), std::string(parts[2]),
                       *parse_number(parts[3]) / 1e6};
  std::ranges::replace(entry.recorded_at, '.', ':');
  return entry;
}

/// Leaves out a timeline so dense that storing it would add a noticeable part to the run.
std::string history_json(const RunReport& report) {
  constexpr double most_spans_per_s = 4000;
  if (report.profile.spans.size() <= most_spans_per_s * std::max(1.0, report.profile.wall_s))
    return report_json(report);
  RunReport brief = report;
  brief.profile.spans.clear();
  return report_json(brief);
}

std::filesystem::path scan_file_of(std::filesystem::path profile) {
  return profile.replace_extension(".scan");
}

/// False if it could not be stored.
bool store(const std::filesystem::path& file, const std::string& text) {
  std::error_code ignored;
  create_directories(file.parent_path(), ignored);
  try {
    replace_file(file, text, Flush::no);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::vector<History::Entry> History::entries() const {
  std::vector<Entry> found;
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator(folder_ / "history", ignored)) {
    if (auto entry = entry_of(file.path())) found.push_back(std::move(*entry));
  }
  std::ranges::sort(found, std::greater{},
                    [](const Entry& entry) -> const auto& { return entry.file.native(); });
  return found;
}

void History::add(const RunReport& report, const std::string& scan) const {
  if (report.profile.stages.empty()) return;
  const std::filesystem::path file = folder_ / "history" / file_name(report);
  if (!store(file, history_json(report))) return;
  if (!scan.empty()) store(scan_file_of(file), path_text(std::filesystem::absolute(to_path(scan))));
  const std::vector<Entry> all = entries();
  std::error_code ignored;
  for (std::size_t old = most_runs; old < all.size(); ++old) {
    remove(all[old].file, ignored);
    remove(scan_file_of(all[old].file), ignored);
  }
}

std::string History::scan_of(const Entry& entry) {
  try {
    return File::open(scan_file_of(entry.file)).read_up_to(0, 4096);
  } catch (const Error&) {
    return {};
  }
}

std::optional<UsualRun> History::usual_run(const RunReport& report) const {
  if (!report.profile.error.empty()) return std::nullopt;
  std::vector<Entry> same = entries();
  std::erase_if(same, [job = job_key(report)](const Entry& entry) { return entry.job != job; });
  if (same.size() < least_usual_runs) return std::nullopt;
  same.resize(std::min(same.size(), most_usual_runs));
  std::ranges::sort(same, {}, &Entry::wall_s);
  const Entry& middle = same[same.size() / 2];
  UsualRun usual{.runs = static_cast<int>(same.size()), .wall_s = middle.wall_s};
  // Its stages are only wanted to explain a slowdown.
  if (report.profile.wall_s < 1.25 * middle.wall_s) return usual;
  try {
    usual.stages = load_report(middle.file).profile.stages;
    return usual;
  } catch (const Error&) {
    return std::nullopt;
  }
}

Ceilings History::ceilings() const {
  const std::filesystem::path file = folder_ / "ceilings.json";
  std::error_code ignored;
  if (!is_regular_file(file, ignored)) return {};
  try {
    return ceilings_from_json(File::open(file).read_up_to(0, 1 << 14));
  } catch (const Error&) {
    return {};
  }
}

void History::keep(const Ceilings& ceilings) const {
  store(folder_ / "ceilings.json", ceilings_json(ceilings));
}

}  // namespace feldspar
