#include "ui/jobs/regions.h"

#include <algorithm>

#include "recon/core/error.h"
#include "recon/core/job.h"
#include "recon/io/volume_source.h"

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
  overview.method = Method::fdk;
  const Grid native = make_job(scan, overview).grid;
  const double binning = std::max(1.0, std::ranges::max(native.size) / side);
  const Vec3 spacing = binning * native.spacing;
  overview.spacing_mm = {spacing.x, spacing.y, spacing.z};
  // Detail finer than the voxels would only show as noise.
  overview.window = RampWindow::hann;
  overview.cutoff = std::clamp(2 / binning, 0.1, 1.0);
  return overview;
}

Options region_options(const Scan& scan, const Options& options, const Bounds& region) {
  Options chosen = whole_field(options);
  const Grid whole = make_job(scan, chosen).grid;
  set_grid(chosen, grid_of(whole, box_of_region(whole, region)));
  return chosen;
}

}  // namespace feldspar
