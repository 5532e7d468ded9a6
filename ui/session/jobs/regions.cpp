#include "ui/session/jobs/regions.h"

#include <algorithm>

#include "recon/base/error.h"
#include "recon/catalogue/option_table.h"
#include "recon/io/volumes/volume_source.h"
#include "recon/preprocess/job.h"

namespace feldspar {

Box box_of_region(const Grid& grid, const Bounds& region) {
  const Box box = voxels_within(grid, region);
  if (box.voxels() <= 0) throw input_error("The region holds no voxels.", "Drag a larger box.");
  return box;
}

Options whole_field(Options options) {
  options.size.reset();
  options.origin_mm.reset();
  options.axes.reset();
  return options;
}

Options overview_options(const Scan& scan, const Options& options) {
  constexpr double side = 96;
  Options overview = whole_field(options);
  overview.spacing_mm.reset();
  overview.method = "fdk";
  const Grid native = make_job(scan, overview).grid;
  const double binning = std::max(1.0, std::ranges::max(native.size) / side);
  const Vec3 spacing = binning * native.spacing;
  overview.spacing_mm = {spacing.x, spacing.y, spacing.z};
  // Detail finer than the voxels would only show as noise.
  const double cutoff = std::clamp(2 / binning, 0.1, 1.0);
  return with_options(overview, {{"window", "hann"}, {"cutoff", std::vector{cutoff}}});
}

Options region_options(const Scan& scan, const Options& options, const Bounds& region) {
  Options chosen = whole_field(options);
  const Grid whole = make_job(scan, chosen).grid;
  set_grid(chosen, grid_of(whole, box_of_region(whole, region)));
  return chosen;
}

std::optional<Grid> region_grid(const Options& options) {
  if (!options.size || !options.spacing_mm || !options.origin_mm) return std::nullopt;
  const auto vector = [](const double* xyz) { return Vec3{xyz[0], xyz[1], xyz[2]}; };
  Grid grid{*options.size, vector(options.spacing_mm->data()), vector(options.origin_mm->data())};
  for (std::size_t axis = 0; axis < 3 && options.axes; ++axis) {
    grid.axes[axis] = normalised(vector(&(*options.axes)[3 * axis]));
  }
  return grid;
}

Grid with_spacing(const Grid& grid, Vec3 spacing) {
  const auto centre = [](const Grid& of) {
    return of.position(0.5 * (of.size[0] - 1), 0.5 * (of.size[1] - 1), 0.5 * (of.size[2] - 1));
  };
  Grid other{.spacing = spacing, .axes = grid.axes};
  for (int axis = 0; axis < 3; ++axis) {
    other.size[axis] =
        std::llround(std::clamp(grid.size[axis] * grid.spacing[axis] / spacing[axis], 1.0, 1e9));
  }
  other.origin = centre(grid) - centre(other);
  return other;
}

}  // namespace feldspar
