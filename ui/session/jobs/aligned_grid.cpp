#include "ui/session/jobs/aligned_grid.h"

#include <algorithm>

#include "render/support.h"
#include "ui/session/jobs/regions.h"

namespace feldspar {
namespace {

std::optional<Rotation> along(const Grid& grid) {
  const auto& [x, y, z] = grid.axes;
  if (length(cross(x, y) - z) + std::abs(dot(x, y)) > 1e-4) return std::nullopt;
  const Vec3 across = normalised(cross(normalised(x), y));
  return Rotation{{normalised(x), cross(across, normalised(x)), across}};
}

}  // namespace

Rotation first_alignment(const Result& result) {
  const bool asked = result.recipe && result.recipe->options.axes;
  return asked ? along(result.volume.grid()).value_or(Rotation{}) : Rotation{};
}

Grid aligned_grid(const Result& result, const std::optional<Bounds>& region,
                  const std::stop_token& stop) {
  Voxels voxels = voxels_of(*result.volume.resident());
  voxels.grid = result.inspection.alignment(result.volume.grid());
  const Bounds bounds = region                    ? *region
                        : result.volume.on_disk() ? bounds_of(voxels.grid)
                                                  : support_of(voxels, stop);
  const double voxel_mm =
      std::min({voxels.grid.spacing.x, voxels.grid.spacing.y, voxels.grid.spacing.z});
  Index3 size{};
  for (int axis = 0; axis < 3; ++axis)
    size[axis] = std::max<std::int64_t>(1, std::ceil(bounds.size()[axis] / voxel_mm - 1e-3));
  Grid grid = centred_grid(size, {voxel_mm, voxel_mm, voxel_mm});
  grid.origin = grid.origin + bounds.centre();
  return grid;
}

Grid in_scan_frame(const Result& result, const Grid& grid) {
  const std::optional<Grid> stated =
      result.recipe ? region_grid(result.recipe->options) : std::nullopt;
  const std::optional<Rotation> turn = stated ? along(*stated) : std::nullopt;
  return turn && result.volume.grid().axes == Grid{}.axes ? turn->inverse()(grid) : grid;
}

Result successor_of(const Result& source, Result aligned) {
  aligned.name = source.name + (source.name.contains(" aligned") ? "" : " aligned");
  if (in_scan_frame(source, source.volume.grid()) != source.volume.grid()) return aligned;
  aligned.inspection = source.inspection;
  aligned.source_id = source.id;
  return aligned;
}

}  // namespace feldspar
