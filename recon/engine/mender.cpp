#include "recon/engine/mender.h"

#include <fmt/ranges.h>

#include "recon/align/evening.h"
#include "recon/catalogue/option_table.h"
#include "recon/check/outline.h"
#include "recon/engine/slice_maker.h"
#include "recon/preprocess/steps/linearisation.h"

namespace feldspar {
namespace {

constexpr int every_view = std::numeric_limits<int>::max();
constexpr int patch_columns = 384;

/// Leaves only what needs no trial reconstruction.
void decline(Job& job) {
  auto& mending = job.options.edit<Mending>();
  const Mending numbers{.motion = {mending.motion.values},
                        .scatter_strength = {mending.scatter_strength.value},
                        .scatter_width_mm = mending.scatter_width_mm};
  if (mending.metal_level == Estimable{0}) mending.metal_level = {};
  if (std::exchange(mending, numbers) == numbers) return;
  job.notes.push_back(
      {Severity::warning, "not-mended",
       "Motion, scatter, metal, wide rings and a second material are not corrected: that takes a "
       "circle or a helix, whose slices have true values."});
}

}  // namespace

Options Mender::before(Turn turn, Options options) {
  for (const OptionSpec& spec : option_table()) {
    const bool shapes_coverage = spec.name == "short-scan-gap" || spec.name == "offset-detector";
    if (spec.group == "grid" || spec.group == "method" || spec.group == "machine" ||
        (spec.group == "filter" && !shapes_coverage))
      spec.store(options, spec.get({}));
  }
  auto& mending = options.edit<Mending>();
  mending.metal_level = {};
  if (turn <= Turn::hardening) {
    mending.dense_hardening.clear();
    options.edit<Linearisation>() = {};
  }
  if (turn <= Turn::rings) mending.wide_rings = false;
  if (turn <= Turn::scatter) mending.scatter_strength = {};
  if (turn == Turn::motion) mending.motion = {};
  return options;
}

SmallScan Mender::small_scan(const Job& job, Turn turn, int most_columns, int most_views) {
  Job corrected = job;
  const Options earlier = before(turn, job.options);
  corrected.options.edit<Mending>() = earlier.of<Mending>();
  corrected.options.edit<Linearisation>() = earlier.of<Linearisation>();
  // One dead pixel would pin every view to where it is.
  if (turn == Turn::motion)
    corrected.options = with_options(corrected.options, {{"bad-pixels", true}});
  correct(corrected);
  // An estimate holds up to a dozen copies at once.
  const std::int64_t most_pixels = std::min<std::int64_t>(48 << 20, host_budget_bytes_ / 48);
  Job plain = job;
  plain.options.memory_limit_bytes.reset();
  // The job is examined for faults only once it is corrected.
  plain.object_radius_mm = outline_of(plain, survey_).round_radius_mm;
  return {plain, corrected, survey_, {most_columns, most_views, most_pixels}, new_bench(stop_)};
}

template <typename T, typename Estimate>
const T& Mender::kept(Memo<T>& memo, const char* row, const Job& job, Turn turn, const Mending& own,
                      const Estimate& estimate) {
  Options key = before(turn, job.options);
  auto& mending = key.edit<Mending>();
  mending.metal_level = own.metal_level;
  if (!own.dense_hardening.empty()) mending.dense_hardening = own.dense_hardening;
  return memo.get(key, [&] {
    if (timing_) return T(estimate());
    std::optional<T> result;
    timing_ = true;
    timed_(row, [&] { result.emplace(estimate()); });
    timing_ = false;
    return *std::move(result);
  });
}

void Mender::settle_motion(Job& job) {
  const MotionFit& fit = kept(memory_.motion, "motion estimate", job, Turn::motion, {}, [&] {
    return fit_motion(small_scan(job, Turn::motion, 200, every_view));
  });
  EstimableList& motion = job.options.edit<Mending>().motion = {};
  if (!fit.poses.empty()) motion.values.resize(std::size_t{pose_numbers} * job.facts.views->value);
  for (std::size_t at = 0; at < fit.poses.size(); ++at)
    motion
        .values[std::size_t{pose_numbers} * job.kept_views[at / pose_numbers] + at % pose_numbers] =
        fit.poses[at];
  job.notes.push_back(fit.note);
}

void Mender::settle_hardening(Job& job) {
  const auto& two = kept(memory_.two_materials, "", job, Turn::hardening, {}, [&] {
    return has_true_values(job) ? fit_two_materials(small_scan(job, Turn::hardening, 200, 240))
                                : std::nullopt;
  });
  Job plain = job;
  plain.options.edit<Mending>() = before(Turn::hardening, job.options).of<Mending>();
  auto& settled = job.options.edit<Linearisation>();
  settled.beam_hardening = {.value = 0};
  if (two) {
    settled.polynomial = two->polynomial;
    job.options.edit<Mending>().dense_hardening = two->dense_hardening;
    job.notes.push_back(evening_note(
        "hardening-fitted",
        fmt::format("Beam hardening is fitted for two materials, which part at {:g}/mm. The denser "
                    "one keeps its measured ratio to the other, which is below that of thin parts.",
                    two->dense_hardening.front()),
        two->gain));
    return;
  }
  const HardeningFit& fit = kept(memory_.hardening, "", job, Turn::hardening, {}, [&] {
    Reconstructor trials;
    return fit_hardening(plain, slice_maker(trials, scan_, stop_));
  });
  if (!fit.polynomial.empty()) settled.polynomial = fit.polynomial;
  job.notes.push_back(fit.note);
}

void Mender::settle_metal(Job& job) {
  const double level = kept(memory_.metal_level, "metal estimate", job, Turn::metal, {}, [&] {
    return find_metal(small_scan(job, Turn::metal, patch_columns, 240));
  });
  job.options.edit<Mending>().metal_level = {level};
  job.notes.push_back(
      {Severity::info, "metal",
       level > 0 ? fmt::format("Whatever is denser than {:g}/mm is taken for metal.", level)
                 : "No small parts of metal stand out from the rest of the object, so none are "
                   "corrected."});
}

void Mender::settle(Job& job) {
  if (!has_true_values(job)) decline(job);
  if (job.coverage.path != Path::circle && job.options.of<Mending>().wide_rings) {
    job.options.edit<Mending>().wide_rings = false;
    job.notes.push_back({Severity::warning, "not-mended",
                         "Wide rings are not corrected: that takes a single circle. Use --rings."});
  }
  if (job.options.of<Mending>().motion.automatic) settle_motion(job);
  if (job.options.of<Mending>().scatter_strength.automatic) {
    const ScatterFit& fit = kept(memory_.scatter, "scatter estimate", job, Turn::scatter, {}, [&] {
      return fit_scatter(small_scan(job, Turn::scatter, 128, 120),
                         job.options.of<Mending>().scatter_width_mm);
    });
    job.options.edit<Mending>().scatter_strength = {fit.strength};
    job.notes.push_back(fit.note);
  }
  if (job.options.of<Linearisation>().beam_hardening.automatic) settle_hardening(job);
  if (job.options.of<Mending>().metal_level.automatic) settle_metal(job);
}

void Mender::correct(Job& job) {
  const Job plain = job;
  const Mending& mending = plain.options.of<Mending>();
  const auto steps = [&] { apply_steps(job, survey_, steps_, stop_); };
  timing_ ? steps() : timed_("", steps);
  if (mending.wide_rings) {
    apply_patch(job, survey_, "wide rings",
                kept(memory_.rings, "wide rings estimate", plain, Turn::rings, {}, [&] {
                  return ring_patch(small_scan(plain, Turn::rings, patch_columns, 240));
                }));
  }
  if (!mending.dense_hardening.empty()) {
    apply_patch(job, survey_, "second material",
                kept(memory_.dense, "second material estimate", plain, Turn::hardening,
                     {.dense_hardening = mending.dense_hardening}, [&] {
                       return dense_patch(
                           small_scan(plain, Turn::hardening, patch_columns, every_view),
                           mending.dense_hardening);
                     }));
  }
  if (const double level = mending.metal_level.value.value_or(0); level > 0) {
    apply_patch(
        job, survey_, "metal",
        kept(memory_.metal, "metal estimate", plain, Turn::metal, {.metal_level = {level}}, [&] {
          return metal_patch(small_scan(plain, Turn::metal, patch_columns, every_view), level);
        }));
  }
}

}  // namespace feldspar
