#include "recon/diagnostics/report/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "recon/base/text.h"
#include "recon/diagnostics/findings/diagnose.h"
#include "recon/diagnostics/machine/machine_text.h"
#include "recon/diagnostics/report/figures.h"
#include "recon/diagnostics/report/stages.h"

namespace feldspar {
namespace {

// Repeated runs on one machine differ by this share of their wall time.
constexpr double noise = 0.05;

using Rows = std::vector<StageRow>;

StageRow row_named(const Rows& rows, const std::string& name) {
  const auto found = std::ranges::find(rows, name, &StageRow::name);
  return found == rows.end() ? StageRow{} : *found;
}

/// Adds the steps of a detailed profile up, if the other run has only the stage that they make.
Rows in_terms_of(const Rows& rows, const RunReport& other) {
  Rows result;
  for (StageRow row : rows) {
    if (row.stage && row.stage != Stage::filter &&
        other.profile.total(fused_stage(*row.stage)).calls > 0) {
      row.stage = fused_stage(*row.stage);
      row.name = stage_name(*row.stage);
    }
    const auto same = std::ranges::find(result, row.name, &StageRow::name);
    if (same == result.end()) {
      result.push_back(row);
    } else {
      same->total.busy_s += row.total.busy_s;
      same->total.work = std::min(same->total.work, row.total.work);
      same->wall_s += row.wall_s;
    }
  }
  return result;
}

/// More slabs mean more rows read for the same result. That is a loss, and not more work.
bool only_slabs_differ(const Workload& a, const Workload& b) {
  return a.slabs != b.slabs && std::tie(a.columns, a.rows, a.views, a.voxels) ==
                                   std::tie(b.columns, b.rows, b.views, b.voxels);
}

double work_ratio(const StageRow& a, const StageRow& b) {
  if (a.stage && stage_kind(*a.stage) == StageKind::start_up) return 1;
  if (a.total.work > 0 && b.total.work > 0) return static_cast<double>(a.total.work) / b.total.work;
  if (a.total.bytes > 0 && b.total.bytes > 0)
    return static_cast<double>(a.total.bytes) / b.total.bytes;
  return 1;
}

void pair_stages(Comparison& comparison, const Rows& a, const Rows& b, bool scale) {
  for (const StageRow& row : a)
    comparison.stages.push_back({.name = row.name, .a_s = row.total.busy_s, .stage = row.stage});
  for (const StageRow& row : b) {
    auto pair = std::ranges::find(comparison.stages, row.name, &StagePair::name);
    if (pair == comparison.stages.end())
      pair = comparison.stages.insert(pair, {.name = row.name, .stage = row.stage});
    const double ratio = scale ? work_ratio(row_named(a, row.name), row) : 1;
    pair->b_s = row.total.busy_s;
    pair->b_scaled_s = pair->b_s * ratio;
    comparison.wall.b_scaled_s += row.wall_s * (ratio - 1);
  }
  std::ranges::stable_sort(comparison.stages, std::greater{}, &StagePair::loss_s);
}

std::vector<MachineLine> lasting_lines(const RunReport& report) {
  const Profile& profile = report.profile;
  const Conditions& conditions = report.conditions;
  const Workload& work = profile.workload;
  const auto limit = [](std::optional<std::int64_t> bytes) {
    return bytes ? bytes_text(*bytes) : "none";
  };
  const auto has_note = [&](std::string_view id) {
    return std::ranges::count(profile.notes, id, &Note::id) > 0;
  };
  std::vector<MachineLine> lines{
      {"Run", "Feldspar", report.program_version},
      {"Run", "Back end", profile.backend},
      {"Run", "Kernel", profile.kernel},
      {"Run", "Sampling", has_note("footprint") ? "footprint" : "point"},
      {"Run", "Precision", has_note("precision-fast") ? "fast" : "exact"},
      {"Run", "Profile", profile.total(Stage::weighting).calls > 0 ? "detailed" : "usual"},
      {"Run", "Threads used", std::to_string(profile.threads)},
      {"Run", "Projections", fmt::format("{} of {} x {}", work.views, work.columns, work.rows)},
      {"Run", "Volume", rate_text(work.voxels, "voxel")},
      {"Run", "Slabs", std::to_string(work.slabs)},
      {"Run", "Memory limit", limit(conditions.memory_limit_bytes)},
      {"Run", "GPU memory limit", limit(conditions.gpu_memory_limit_bytes)},
      {"Run", "Scan format", conditions.scan_format},
      {"Run", "Scan file system", conditions.scan_file_system},
      {"Run", "Output format", conditions.output_format},
      {"Run", "Output file system", conditions.output_file_system}};
  for (const MachineLine& line : machine_lines(report.machine)) {
    if (!line.fleeting) lines.push_back(line);
  }
  // An idle link slows down, so only its best during the run says anything.
  std::pair<std::optional<int>, std::optional<int>> link;
  for (const Sample& sample : report.samples) {
    if (sample.gpu) link = std::max(link, {sample.gpu->pcie_generation, sample.gpu->pcie_width});
  }
  if (link.first) lines.push_back({"GPU", "Link in the run", link_text(link.first, link.second)});
  return lines;
}

std::vector<Difference> differences_of(const RunReport& a, const RunReport& b) {
  const std::vector<MachineLine> others = lasting_lines(b);
  std::vector<Difference> differences;
  for (const MachineLine& line : lasting_lines(a)) {
    const auto other = std::ranges::find_if(others, [&](const MachineLine& candidate) {
      return candidate.section == line.section && candidate.label == line.label;
    });
    if (other == others.end() || other->value == line.value) continue;
    differences.push_back(
        {fmt::format("{}: {}", line.section, line.label), line.value, other->value});
  }
  return differences;
}

std::string remedy_for(std::optional<Stage> stage, bool on_gpu) {
  switch (stage ? stage_kind(*stage) : StageKind::compute) {
    case StageKind::start_up:
      return "This is paid once a process. Look for JIT compilation, and turn the driver's "
             "persistence mode on.";
    case StageKind::estimate:
      return "Compare what is set to `auto` and which corrections are on. A saved recipe holds the "
             "alignment as numbers.";
    case StageKind::input: return "Compare where the scans are stored, and in what format.";
    case StageKind::filter: return "Compare which corrections are on, and the numbers of threads.";
    case StageKind::output: return "Compare where the volumes are written, and in what format.";
    case StageKind::transfer:
      return "Compare the PCIe links and the memory speeds; `feldspar doctor` measures both.";
    case StageKind::check:
      return "Compare where the scans are stored, and whether --no-self-check was given.";
    case StageKind::compute: break;
  }
  return on_gpu ? "Run `feldspar tune` on the slower machine, and compare the ceilings that "
                  "`feldspar doctor` measures on both."
                : "Compare the back ends, the numbers of threads and the SIMD levels.";
}

/// How a stage fared in the run that is being blamed, and in the other.
struct Charge {
  std::string name;
  double slow_s, fast_s;
  /// The part of the loss that reached the wall time; a stage that overlaps others can hide some.
  double lost_s;
};

std::vector<Charge> charges(const Comparison& comparison, const Rows& rows, bool against_b) {
  std::vector<Charge> result;
  for (const StagePair& pair : comparison.stages) {
    const double slow_s = against_b ? pair.b_scaled_s : pair.a_s;
    const double fast_s = against_b ? pair.a_s : pair.b_scaled_s;
    const StageRow row = row_named(rows, pair.name);
    const double exposed = row.stage && row.total.busy_s > 0 ? row.wall_s / row.total.busy_s : 1;
    result.push_back({pair.name, slow_s, fast_s, std::min(slow_s - fast_s, exposed * slow_s)});
  }
  std::ranges::stable_sort(result, std::greater{}, &Charge::lost_s);
  return result;
}

std::string stage_words(const std::string& name) {
  return name == "ramp" ? "the ramp filter" : fmt::format("the {} stage", name);
}

Finding verdict(const Comparison& comparison, const RunReport& blamed, const Rows& rows,
                bool against_b) {
  const StagePair& wall = comparison.wall;
  const double gap_s = std::abs(wall.loss_s());
  const double least_s = noise * std::min(wall.a_s, wall.b_scaled_s);
  const char slow = against_b ? 'B' : 'A';
  const char fast = against_b ? 'A' : 'B';
  const std::string_view basis = comparison.scaled() ? " for the same amount of work" : "";
  const std::string overall =
      gap_s > least_s
          ? fmt::format("{} is {} slower than {}{}", slow, seconds_text(gap_s), fast, basis)
          : fmt::format("A and B take about equally long{}", basis);
  const std::vector<Charge> all = charges(comparison, rows, against_b);
  if (all.empty() || all.front().lost_s <= (gap_s > least_s ? gap_s / 10 : least_s)) {
    const bool same = gap_s <= least_s;
    return {.id = same ? "no-difference" : "unexplained-gap",
            .severity = same ? Gravity::info : Gravity::warning,
            .message = overall + (same ? "." : ", and no one stage explains it."),
            .evidence =
                fmt::format("A took {}, and B {}.", seconds_text(wall.a_s), seconds_text(wall.b_s)),
            .remedy = same ? "Nothing needs doing."
                           : "Look for gaps in the timeline, and for other busy programs.",
            .lost_s = same ? 0 : gap_s};
  }
  const Charge& worst = all.front();
  std::string evidence = fmt::format("It took {} in {} and {} in {}", seconds_text(worst.slow_s),
                                     slow, seconds_text(worst.fast_s), fast);
  evidence +=
      worst.fast_s > 0 ? fmt::format(", {:.1f} times as long.", worst.slow_s / worst.fast_s) : ".";
  if (const Charge& best = all.back(); best.lost_s < -least_s / 5) {
    evidence += fmt::format(" {} won back {} in {}.", slow, seconds_text(-best.lost_s),
                            stage_words(best.name));
  }
  const std::string_view form = gap_s > least_s ? "and the largest cause is"
                                : against_b     ? "but B loses time in"
                                                : "but A loses time in";
  return {.id = "slower-stage",
          .message = fmt::format("{}, {} {}.", overall, form, stage_words(worst.name)),
          .evidence = evidence,
          .remedy = remedy_for(row_named(rows, worst.name).stage, blamed.on_gpu()),
          .lost_s = gap_s > least_s ? std::min(worst.lost_s, gap_s) : worst.lost_s};
}

bool b_is_to_blame(const Comparison& comparison) {
  const StagePair& wall = comparison.wall;
  if (std::abs(wall.loss_s()) > noise * std::min(wall.a_s, wall.b_scaled_s) ||
      comparison.stages.empty()) {
    return wall.loss_s() > 0;
  }
  return comparison.stages.front().loss_s() >= -comparison.stages.back().loss_s();
}

}  // namespace

bool Comparison::scaled() const {
  return std::ranges::any_of(stages, [](const StagePair& pair) {
    return std::abs(pair.b_scaled_s - pair.b_s) > 0.01 * pair.b_s;
  });
}

Comparison compare(const RunReport& a, const RunReport& b) {
  Comparison comparison{.wall = {"wall time", a.profile.wall_s, b.profile.wall_s, b.profile.wall_s},
                        .differences = differences_of(a, b)};
  const Rows a_rows = in_terms_of(stage_rows(a), b);
  const Rows b_rows = in_terms_of(stage_rows(b), a);
  pair_stages(comparison, a_rows, b_rows,
              !only_slabs_differ(a.profile.workload, b.profile.workload));
  const bool against_b = b_is_to_blame(comparison);
  comparison.findings.push_back(
      verdict(comparison, against_b ? b : a, against_b ? b_rows : a_rows, against_b));

  const Findings shared = diagnose(against_b ? a : b);
  for (Finding finding : diagnose(against_b ? b : a)) {
    if (finding.severity == Gravity::info ||
        std::ranges::count(shared, finding.id, &Finding::id) > 0)
      continue;
    finding.message = fmt::format("Only in {}: {}", against_b ? 'B' : 'A', finding.message);
    comparison.findings.push_back(std::move(finding));
  }
  if (comparison.findings.size() > 1 && comparison.findings.front().severity != Gravity::info) {
    comparison.findings.front().remedy.insert(0, "First mend what is found below. ");
  }
  return comparison;
}

}  // namespace feldspar
