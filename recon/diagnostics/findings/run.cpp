#include <algorithm>
#include <limits>

#include "recon/diagnostics/findings/rules.h"

namespace feldspar::rules {
namespace {

double cpu_beside_computing_s(const Run& run) {
  // A thread spins while it waits for the GPU.
  const int computing_threads = run.report.on_gpu() ? 1 : run.profile.threads;
  const Conditions& conditions = run.report.conditions;
  return conditions.cpu_s + conditions.cpu_wait_s -
         run.shares.of(StageKind::compute) * computing_threads - run.shares.of(StageKind::start_up);
}

}  // namespace

Run::Run(const RunReport& whole)
    : report(whole), profile(whole.profile), shares(wall_shares(whole.profile)) {
  double first_s = std::numeric_limits<double>::infinity();
  double last_s = 0;
  for (const Span& span : profile.spans) {
    if (stage_kind(span.stage) != StageKind::compute) continue;
    first_s = std::min(first_s, span.start_s);
    last_s = std::max(last_s, span.start_s + span.duration_s);
  }
  if (!timeline_is_whole(profile)) last_s = profile.wall_s;
  if (profile.spans.empty()) first_s = busy_s(profile, StageKind::start_up);
  for (const Sample& sample : report.samples) {
    if (!sample.gpu || sample.time_s > last_s) continue;
    (sample.time_s < first_s ? before_load : under_load).push_back(*sample.gpu);
  }
}

double Run::working_s() const {
  return std::max(0.0, profile.wall_s - shares.of(StageKind::start_up));
}

Gravity Run::gravity(double lost_s, double share) const {
  return lost_s >= share * working_s() ? Gravity::warning : Gravity::info;
}

bool Run::storage_is_cpu_bound() const {
  if (!report.on_gpu() && profile.threads <= 0) return false;  // As with several ranks.
  const double storage_s = busy_s(profile, StageKind::input) + busy_s(profile, StageKind::output) +
                           busy_s(profile, StageKind::estimate) +
                           busy_s(profile, StageKind::filter);
  return cpu_beside_computing_s(*this) > 0.6 * storage_s * std::max(1, profile.threads);
}

double Run::cpu_bound_s() const {
  double seconds = shares.of(StageKind::estimate) + shares.of(StageKind::filter);
  if (!report.on_gpu()) seconds += shares.of(StageKind::compute);
  if (storage_is_cpu_bound()) seconds += shares.of(StageKind::input) + shares.of(StageKind::output);
  return seconds;
}

}  // namespace feldspar::rules
