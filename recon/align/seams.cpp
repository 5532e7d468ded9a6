#include "recon/align/seams.h"

#include <fmt/format.h>

#include <algorithm>

#include "recon/align/volume_shift.h"
#include "recon/catalogue/option_table.h"
#include "recon/preprocess/steps/reduction.h"

namespace feldspar {
namespace {

constexpr int seam_side = 96;
constexpr int seam_slices = 32;
constexpr double least_likeness = 0.5;

class SeamFinder {
 public:
  SeamFinder(const Job& job, const SliceMaker& make_slice)
      : job_(job),
        make_slice_(make_slice),
        relay_(*job.coverage.relay),
        bounds_(circle_bounds(job.geometry)) {
    const View& view = job.geometry.views.front();
    native_mm_ = length(view.column_step) * projection_matrix(job.geometry, view)[2][3];
  }

  /// `likeness` gets that of every seam that shows something.
  Seams find(std::vector<double>& likeness) const {
    Seams seams;
    Vec3 error;
    double largest = 0;
    std::vector<std::size_t> unlike, blank;
    for (std::size_t circle = 1; circle + 1 < bounds_.size(); ++circle) {
      const VolumeShift shift = seam_before(circle);
      if (shift.has_detail) likeness.push_back(shift.likeness);
      if (shift.likeness >= least_likeness) {
        error = error - shift.voxels;
        largest = std::max(largest, length(shift.voxels) / native_mm_);
      } else if (shift.has_detail) {
        unlike.push_back(circle);
      }
      if (!shift.has_detail ||
          (shift.likeness >= least_likeness && !std::ranges::all_of(shift.known, std::identity{})))
        blank.push_back(circle);
      for (int axis = 0; axis < 3; ++axis)
        seams.stage_errors_mm.push_back(std::round(1e6 * error[axis]) / 1e6 + 0.0);
    }
    seams.notes.push_back(
        {Severity::info, "seams",
         fmt::format("The circles are registered where they overlap: the stage was off by up to "
                     "{:.2f} voxels.{}",
                     largest,
                     blank.empty()
                         ? ""
                         : fmt::format(" The overlap after circle {} shows too little to fix all "
                                       "three directions, and the rest stay as stated.",
                                       fmt::join(blank, " and ")))});
    if (!unlike.empty()) {
      seams.notes.push_back(
          {Severity::warning, "seams-doubt",
           fmt::format("Circle {} and the next do not match where they should overlap. Check "
                       "--circle-step and its sign, and the axis offset.",
                       fmt::join(unlike, " and "))});
    }
    return seams;
  }

 private:
  std::shared_ptr<const Volume> volume_of(std::size_t circle, const Grid& grid) const {
    Grid placed = grid;
    placed.origin = in_grid_frame(job_, grid.origin);
    for (Vec3& axis : placed.axes) axis = in_grid_frame(job_, axis) - in_grid_frame(job_, {});
    Options options = with_one_circle(seam_trial(job_), job_, circle);
    set_grid(options, placed);
    return make_slice_(options);
  }

  /// Its shift is in mm.
  VolumeShift seam_before(std::size_t circle) const {
    const auto [low, high] = std::minmax(relay_.legs[bounds_[circle] - 1].height_mm,
                                         relay_.legs[bounds_[circle]].height_mm);
    const double bottom = high - relay_.down * relay_.orbit_mm,
                 top = low + relay_.up * relay_.orbit_mm;
    const auto grid_at = [&](Vec3 centre, double voxel_mm) {
      // Coarse voxels across still need thin slices, since the overlap is thin.
      const double slice_mm = std::clamp((top - bottom) / seam_slices, native_mm_, voxel_mm);
      const auto slices =
          std::clamp<std::int64_t>(std::llround((top - bottom) / slice_mm), 1, seam_slices);
      const auto side = std::min<std::int64_t>(
          seam_side, std::llround(2 * job_.coverage.field_radius_mm / voxel_mm));
      Grid grid = centred_grid({side, side, slices}, {voxel_mm, voxel_mm, slice_mm});
      grid.origin = grid.origin + Vec3{centre.x, centre.y, (top + bottom) / 2};
      return grid;
    };
    const auto shift_on = [&](const Volume& first, Grid grid, Vec3 so_far) {
      grid.origin = grid.origin + so_far;
      VolumeShift shift = shift_between(first, *volume_of(circle, grid));
      for (int axis = 0; axis < 3; ++axis)
        shift.voxels[axis] = so_far[axis] + shift.voxels[axis] * grid.spacing[axis];
      return shift;
    };
    const Grid whole =
        grid_at({}, std::max(native_mm_, 2 * job_.coverage.field_radius_mm / seam_side));
    const auto overview = volume_of(circle - 1, whole);
    const VolumeShift rough = shift_on(*overview, whole, {});
    if (whole.spacing.x < 1.5 * native_mm_ || rough.likeness < least_likeness) return rough;
    const Index3 place = richest_place(
        *overview, std::max(4, static_cast<int>(seam_side * native_mm_ / whole.spacing.x / 2)));
    const Grid detail = grid_at(whole.position(place[0], place[1], 0), native_mm_);
    VolumeShift fine = shift_on(*volume_of(circle - 1, detail), detail, rough.voxels);
    for (int axis = 0; axis < 3; ++axis) fine.known[axis] |= rough.known[axis];
    return fine.likeness >= least_likeness / 2
               ? VolumeShift{fine.voxels, fine.known, rough.likeness, true}
               : rough;
  }

  const Job& job_;
  const SliceMaker& make_slice_;
  const Relay& relay_;
  std::vector<int> bounds_;
  double native_mm_;
};

}  // namespace

Options with_one_circle(Options options, const Job& job, std::size_t circle) {
  const std::vector<int> bounds = circle_bounds(job.geometry);
  const int first = job.kept_views[bounds[circle]], last = job.kept_views[bounds[circle + 1] - 1];
  std::string& skipped = options.edit<Reduction>().skipped_views;
  if (first > 0) skipped += fmt::format(",0-{}", first - 1);
  if (last + 1 < job.facts.views->value)
    skipped += fmt::format(",{}-{}", last + 1, job.facts.views->value - 1);
  return options;
}

Options seam_trial(const Job& job) {
  Options options = with_options(job.options, {{"rings", {}},
                                               {"denoise", {}},
                                               {"beam-hardening", {}},
                                               {"method", "fdk"},
                                               {"window", "hann"},
                                               {"cutoff", {}},
                                               {"sampling", "footprint"},
                                               {"size", {}},
                                               {"spacing", {}},
                                               {"origin", {}},
                                               {"axes", {}}});
  options.mask = true;
  // One result on every machine.
  options.backend = BackendChoice::cpu;
  return options;
}

Seams find_seams(const Scan& scan, const Job& job, const SliceMaker& make_slice) {
  std::vector<double> likeness, other_likeness;
  Seams seams = SeamFinder(job, make_slice).find(likeness);
  const Fact<double>& step = job.facts.circle_step_mm;
  const bool guessed = step && step->from == Provenance::assumed;
  const auto misfit = [](const std::vector<double>& values) {
    return values.empty() ? 1
                          : 1.002 - std::reduce(values.begin(), values.end()) /
                                        static_cast<double>(values.size());
  };
  if (!step || (!guessed && misfit(likeness) < 0.02)) return seams;

  // An object's outline often fits either way, and only what is inside it tells.
  Options options = job.options;
  options.circle_step_mm = -step->value;
  Seams other = SeamFinder(make_job(scan, options), make_slice).find(other_likeness);
  const double gain = misfit(likeness) / misfit(other_likeness);
  const auto warn = [&](const char* finding) {
    seams.notes.push_back({Severity::warning, "seams-doubt",
                           fmt::format("{} Try --circle-step {:g}.", finding,
                                       -seams.circle_step_mm.value_or(step->value))});
  };
  if (!guessed) {
    if (gain > 1.1) warn("The overlaps fit clearly better with the circles in the other order.");
    return seams;
  }
  if (gain > 1) seams = std::move(other);
  seams.circle_step_mm = gain > 1 ? -step->value : step->value;
  if (std::max(gain, 1 / gain) < 1.05)
    warn("The overlaps cannot tell the circles' order, which may be the wrong one.");
  return seams;
}

}  // namespace feldspar
