#include "recon/preprocess/steps/mending.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "recon/base/error.h"
#include "recon/options/option_binding.h"
#include "recon/preprocess/projection_step.h"

namespace feldspar {
namespace {

/// A view stands for more or less of the turn once its neighbours have moved.
void respace(Job& job, const std::vector<View>& unmoved) {
  std::vector<double>& shares = job.coverage.view_share_rad;
  const double whole = std::reduce(shares.begin(), shares.end());
  for (std::size_t index = 0; index < shares.size(); ++index) {
    const auto span = [&](const std::vector<View>& views) {
      const auto angle = [&](std::size_t at) {
        return source_angle_rad(job.geometry.beam, views[at]);
      };
      return std::remainder(
          angle(std::min(index + 1, shares.size() - 1)) - angle(index - (index > 0 ? 1 : 0)),
          2 * pi);
    };
    if (const double before = span(unmoved); std::abs(before) > 1e-6)
      shares[index] *= std::clamp(span(job.geometry.views) / before, 0.01, 1.99);
  }
  const double scale = whole / std::reduce(shares.begin(), shares.end());
  for (double& share : shares) share *= scale;
}

/// An object that has moved is seen as a scanner that has moved the other way would see it.
void follow_motion(StepInput& input) {
  Job& job = input.job;
  const std::vector<double>& poses = job.options.of<Mending>().motion.values;
  if (poses.empty() || poses == std::vector{0.0}) return;
  if (std::ssize(poses) != std::int64_t{pose_numbers} * job.facts.views->value) {
    throw input_error(
        fmt::format("--motion needs {} numbers for the {} views of this scan, not {}.",
                    pose_numbers * job.facts.views->value, job.facts.views->value, poses.size()),
        "Give six for each view, also for those left out, or give auto.");
  }
  const Beam beam = job.geometry.beam;
  const std::vector<View> unmoved = job.geometry.views;
  for (std::size_t index = 0; index < job.kept_views.size(); ++index) {
    const double* pose = &poses[std::size_t{pose_numbers} * job.kept_views[index]];
    View& view = job.geometry.views[index];
    const Vec3 shift{pose[0], pose[1], pose[2]}, turn{pose[3], pose[4], pose[5]},
        pivot = pivot_of(beam, view);
    const auto back = [&](Vec3 way) {
      return turn == Vec3{} ? way : rotated(way, normalised(turn), -radians(length(turn)));
    };
    const auto placed = [&](Vec3 point) { return pivot + back(point - shift - pivot); };
    view = {beam == Beam::cone ? placed(view.source) : back(view.source),
            placed(view.detector_centre), back(view.column_step), back(view.row_step)};
  }
  if (job.coverage.path == Path::circle) respace(job, unmoved);
}

}  // namespace

Vec3 pivot_of(Beam beam, const View& view) { return {0, 0, height_mm(beam, view)}; }

ProjectionStep mending_step() {
  return {.phase = ProjectionStep::Phase::finished,
          .options = in_group(
              "corrections",
              {option(&Mending::improve, "improve", "Improve on every run",
                      "Tries the alignment and the corrections on a few slices, and "
                      "keeps those that measurably help. It makes every run and preview slower, "
                      "and is meant for batches."),
               option(&Mending::motion, "motion", "Motion",
                      "auto finds how the object or the focal spot moved in each view. "
                      "As numbers, six for each view: the object's shift along x, y and "
                      "z in mm, and its turn about them in degrees.",
                      {.minimum = -1e4, .maximum = 1e4, .per_scan = true}),
               option(&Mending::metal_level, "metal", "Metal above",
                      "Reduces metal artefacts, treating everything above this attenuation as "
                      "metal. auto finds the level, or that there is no metal; 0 is off.",
                      {.unit = "/mm", .minimum = 0, .maximum = 1e6}),
               option(&Mending::wide_rings, "wide-rings", "Wide rings",
                      "Also removes the faint, wide rings that show in the slices. It "
                      "suits objects with dense inserts, after --rings."),
               option(&Mending::dense_hardening, "dense-hardening", "Second material",
                      "Corrects the beam hardening of a second, denser material. "
                      "--beam-hardening auto finds these five numbers.",
                      {.minimum = -1e6, .maximum = 1e6})}),
          .apply = follow_motion,
          .needs_all_views = true};
}

}  // namespace feldspar
