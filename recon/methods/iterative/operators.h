#pragma once

#include <vector>

#include "recon/methods/backend.h"
#include "recon/methods/iterative/voxel_math.h"

namespace feldspar {

/// A geometry and a grid, in the scanner frame, as projectors see them.
struct SystemMatrix {
  SystemMatrix(const Geometry& geometry, const Grid& grid);

  std::int64_t voxels() const { return std::int64_t{shape.x} * shape.y * shape.z; }
  std::int64_t view_pixels() const { return std::int64_t{columns} * rows; }
  ViewRange all_views() const { return {0, static_cast<int>(rays.size())}; }

  VolumeShape shape;
  int columns, rows;
  std::vector<ViewRays> rays;
  std::vector<VoxelMatrix> matrices;
};

inline constexpr int most_views_at_once = 64;

/// Floats in a back end's memory, which the host may not be able to touch. Volumes have x varying
/// fastest; projections are whole views, one after another.
using Values = std::span<float>;

/// Takes the values from `first` on; the piece is a whole number of the units asked for.
using PieceVisitor = std::function<void(std::int64_t first, std::span<float> piece)>;

/// What the iterative methods are made of, on one back end. Calls may return before they are done.
class Operators {
 public:
  enum class Interpolation { exact, quickest };

  virtual ~Operators() = default;

  /// Zeros, which last as long as this object.
  virtual Values allocate(std::int64_t count) = 0;
  virtual void write(Values to, std::int64_t unit, const PieceVisitor& fill) = 0;
  /// Returns the way to read what `from` holds after the calls so far. Later calls may overlap it.
  virtual std::function<void(const PieceVisitor&)> reading(Values from, std::int64_t unit) = 0;

  virtual void project(Values volume, ViewRange views, Values out, Interpolation how) = 0;
  /// Adds the exact transpose of project() to the volume.
  virtual void add_transpose(Values projections, ViewRange views, Values volume) = 0;
  /// Voxel-driven and unweighted, of no more than most_views_at_once views.
  virtual void backproject(Values projections, ViewRange views, const VoxelUpdate& update,
                           Values volume) = 0;
  /// Applies per_millimetre() to every pixel.
  virtual void divide_by_ray_lengths(Values projections, ViewRange views) = 0;
  virtual void total_variation_gradient(Values volume, Values out) = 0;

  /// y = a x + b y, and no less than `floor`.
  virtual void axpby(float a, Values x, float b, Values y, float floor = -HUGE_VALF) = 0;
  virtual double dot(Values x, Values y) = 0;
};

}  // namespace feldspar
