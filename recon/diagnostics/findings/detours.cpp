#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "recon/diagnostics/findings/rules.h"
#include "recon/diagnostics/report/figures.h"

namespace feldspar::rules {
namespace {

constexpr double least_share = 0.25;

/// Nothing, unless the stages of this kind took a good part of the run and at least `least_s`.
Verdict share_of_run(const Run& run, StageKind kind, double least_s, Finding finding) {
  const double seconds = run.shares.of(kind);
  if (seconds < least_s || seconds < least_share * run.profile.wall_s) return std::nullopt;
  std::vector<StageRow> rows = stage_rows(run.report);
  std::erase_if(rows, [&](const StageRow& row) {
    return !row.stage || stage_kind(*row.stage) != kind || row.wall_s < 0.05 * seconds;
  });
  std::ranges::sort(rows, std::greater{}, &StageRow::wall_s);
  std::vector<std::string> parts(rows.size());
  std::ranges::transform(rows, parts.begin(), [](const StageRow& row) {
    return fmt::format("{} took {}", row.name, seconds_text(row.wall_s));
  });
  finding.severity = Gravity::info;
  finding.message +=
      fmt::format(" took {} of this run.", percent_text(seconds / run.profile.wall_s));
  finding.evidence =
      fmt::format("Of {} in all, {}.", seconds_text(run.profile.wall_s), fmt::join(parts, ", "));
  finding.lost_s = seconds;
  return finding;
}

}  // namespace

Verdict start_up(const Run& run) {
  return share_of_run(
      run, StageKind::start_up, 0.05,
      {.id = "start-up",
       .message = "Starting up",
       .remedy = "Nothing is wrong. The GPU's context, its FFT plans and the transfer buffers are "
                 "made once for each process. The window makes them while you look at a preview, "
                 "and its queue keeps them from scan to scan."});
}

Verdict long_estimates(const Run& run) {
  const bool aligning = run.shares.of(Stage::align) >= run.shares.of(Stage::corrections);
  return share_of_run(
      run, StageKind::estimate, 0.1,
      {.id = aligning ? "alignment" : "estimates",
       .message = aligning ? "Finding the alignment" : "Working out the corrections",
       .remedy = aligning
                     ? "It runs on the CPU. The recipe beside the volume holds what was found, "
                       "so a run from that recipe leaves this step out."
                     : "They are measured on the CPU, from all views. Turn off those that the "
                       "scan does not need, or use more CPU threads."});
}

Verdict long_filters(const Run& run) {
  double searching_s = 0;
  for (const StageTotal& total : run.profile.stages)
    searching_s += total.is_search() ? total.busy_s : 0;
  if (searching_s > run.profile.total(Stage::filter).busy_s / 2) {
    return share_of_run(
        run, StageKind::filter, 0.1,
        {.id = "estimates",
         .message = "Working out the corrections",
         .remedy =
             "They are found by reconstructing a small copy of the scan many times. The recipe "
             "beside the volume holds the numbers that were found, so a run from it leaves most of "
             "this out."});
  }
  return share_of_run(
      run, StageKind::filter, 0.1,
      {.id = "filter-bound",
       .message = "Filtering the images on the CPU",
       .remedy = "A faster disk or GPU would not shorten this part. Turn off the filters that the "
                 "scan does not need, or use more CPU threads."});
}

}  // namespace feldspar::rules
