#include <algorithm>
#include <cmath>

#include "recon/diagnostics/report/stages.h"

namespace feldspar {
namespace {

/// The profile's stages, the one with the first claim to a moment first.
std::vector<Stage> by_claim(const Profile& profile) {
  std::vector<StageTotal> totals;
  for (const StageTotal& row : profile.stages) {
    if (std::ranges::count(totals, row.stage, &StageTotal::stage) == 0)
      totals.push_back(profile.total(row.stage));
  }
  std::ranges::sort(totals, std::greater{}, [](const StageTotal& total) {
    return std::pair(stage_kind(total.stage) == StageKind::compute, total.busy_s);
  });
  std::vector<Stage> order(totals.size());
  std::ranges::transform(totals, order.begin(), &StageTotal::stage);
  return order;
}

void share_by_spans(const Profile& profile, WallShares& shares) {
  struct Edge {
    double time_s;
    std::size_t rank;
    int change;
  };
  const std::vector<Stage> order = by_claim(profile);
  std::vector<Edge> edges;
  for (const Span& span : profile.spans) {
    const std::size_t rank = std::ranges::find(order, span.stage) - order.begin();
    if (rank == order.size()) continue;
    edges.push_back({span.start_s, rank, 1});
    edges.push_back({span.start_s + span.duration_s, rank, -1});
  }
  std::ranges::sort(edges, {}, &Edge::time_s);
  std::vector<int> at_work(order.size());
  double last_s = 0;
  for (const Edge& edge : edges) {
    const auto first = std::ranges::find_if(at_work, [](int count) { return count > 0; });
    if (first != at_work.end()) {
      shares.stage_s[order[first - at_work.begin()]] += edge.time_s - last_s;
    }
    at_work[edge.rank] += edge.change;
    last_s = edge.time_s;
  }
}

/// Without a timeline, stages are taken to overlap only as far as the wall time forces them to.
void share_by_totals(const Profile& profile, WallShares& shares) {
  double left_s = profile.wall_s;
  const auto serve = [&](Stage stage) {
    shares.stage_s[stage] = std::min(profile.total(stage).busy_s, left_s);
    left_s -= shares.stage_s[stage];
  };
  std::vector<Stage> order = by_claim(profile);
  std::ranges::stable_partition(
      order, [](Stage stage) { return stage_kind(stage) == StageKind::start_up; });
  std::ranges::for_each(order, serve);
}

}  // namespace

StageKind stage_kind(Stage stage) {
  switch (stage) {
    case Stage::context:
    case Stage::kernel_load:
    case Stage::fft_plans:
    case Stage::allocate:
    case Stage::weights: return StageKind::start_up;
    case Stage::align:
    case Stage::corrections: return StageKind::estimate;
    case Stage::survey:
    case Stage::read: return StageKind::input;
    case Stage::self_check: return StageKind::check;
    case Stage::filter: return StageKind::filter;
    case Stage::upload:
    case Stage::download: return StageKind::transfer;
    case Stage::write: return StageKind::output;
    default: return StageKind::compute;
  }
}

std::optional<Stage> stage_named(std::string_view name) {
  for (int index = 0; !stage_name(static_cast<Stage>(index)).empty(); ++index) {
    if (stage_name(static_cast<Stage>(index)) == name) return static_cast<Stage>(index);
  }
  return std::nullopt;
}

double WallShares::of(Stage stage) const {
  double sum_s = 0;
  for (const auto& [part, seconds] : stage_s) {
    if (part == stage || fused_stage(part) == stage) sum_s += seconds;
  }
  return sum_s;
}

double WallShares::of(StageKind kind) const {
  double sum_s = 0;
  for (const auto& [stage, seconds] : stage_s) sum_s += stage_kind(stage) == kind ? seconds : 0;
  return sum_s;
}

double busy_s(const Profile& profile, StageKind kind) {
  double sum_s = 0;
  for (const StageTotal& total : profile.stages) {
    if (stage_kind(total.stage) == kind) sum_s += total.busy_s;
  }
  return sum_s;
}

bool timeline_is_whole(const Profile& profile) {
  std::map<Stage, double> span_s;
  for (const Span& span : profile.spans) span_s[span.stage] += span.duration_s;
  return std::ranges::all_of(profile.stages, [&](const StageTotal& row) {
    const double total_s = profile.total(row.stage).busy_s;
    return std::abs(span_s[row.stage] - total_s) <= 0.01 * total_s + 1e-4;
  });
}

WallShares wall_shares(const Profile& profile) {
  WallShares shares;
  if (timeline_is_whole(profile)) {
    share_by_spans(profile, shares);
  } else {
    share_by_totals(profile, shares);
  }
  double dealt_s = 0;
  for (const auto& [stage, seconds] : shares.stage_s) dealt_s += seconds;
  shares.unaccounted_s = std::max(0.0, profile.wall_s - dealt_s);
  return shares;
}

}  // namespace feldspar
