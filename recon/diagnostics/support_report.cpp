#include "recon/diagnostics/support_report.h"

#include <algorithm>
#include <cctype>

#include "recon/base/os/file.h"
#include "recon/base/text.h"
#include "recon/diagnostics/report/report_files.h"

namespace feldspar {
namespace {

constexpr std::size_t most_runs = 10;

using Names = std::vector<std::string>;

bool is_letter_at(const std::string& text, std::size_t at) {
  return at < text.size() && std::isalpha(static_cast<unsigned char>(text[at])) != 0;
}

void blank_name(std::string& text, const std::string& name) {
  constexpr std::string_view blank = "[name]";
  for (std::size_t at = 0;
       (at = lower_case(text).find(lower_case(name), at)) != std::string::npos;) {
    const bool inside_word =
        (at > 0 && is_letter_at(text, at - 1)) || is_letter_at(text, at + name.size());
    if (!inside_word) text.replace(at, name.size(), blank);
    at += inside_word ? 1 : blank.size();
  }
}

/// A path may hold spaces, so all that follows its start goes.
void cut_at_path(std::string& text) {
  for (std::size_t at = 0; (at = text.find_first_of("/\\", at)) != std::string::npos; ++at) {
    const std::size_t word = text.find_last_of(' ', at) + 1;
    const std::string_view rest = std::string_view(text).substr(at);
    const bool is_rate = text.substr(word, at - word).ends_with("B") && rest.starts_with("/s");
    if (!is_rate && !rest.starts_with("/Linux")) {
      text.replace(word, std::string::npos, "[path]");
      return;
    }
  }
}

void redact(Machine& machine, Findings& findings, const Names& names) {
  machine.operating_system = redacted(machine.operating_system, names);
  machine.cuda.problem = redacted(machine.cuda.problem, names);
  for (Finding& finding : findings) finding.evidence = redacted(finding.evidence, names);
}

RunReport redacted_run(RunReport run, const Names& names) {
  redact(run.machine, run.findings, names);
  Profile& profile = run.profile;
  profile.fallback_reason = redacted(profile.fallback_reason, names);
  // These name files, which no rule can tell from other words, and describe the scan.
  if (!profile.error.empty()) profile.error = "The run did not finish.";
  for (Note& note : profile.notes) note.message.clear();
  return run;
}

}  // namespace

std::string redacted(std::string_view text, const Names& names) {
  std::string result(text);
  cut_at_path(result);
  for (const std::string& name : names) {
    if (name.size() >= 2) blank_name(result, name);
  }
  return result;
}

void save_support_report(const Checkup& checkup, const History& history,
                         const std::filesystem::path& path) {
  const Names names = personal_names();
  Checkup safe = checkup;
  redact(safe.machine, safe.findings, names);
  for (SelfTest& test : safe.self_tests) test.problem = redacted(test.problem, names);
  std::vector<RunReport> runs;
  for (const History::Entry& entry : history.entries()) {
    if (runs.size() == most_runs) break;
    try {
      runs.push_back(redacted_run(load_report(entry.file), names));
    } catch (const Error&) {
      continue;  // Another program has just pruned it, or a later release wrote it.
    }
  }
  replace_file(path, support_json(safe, runs));
}

}  // namespace feldspar
