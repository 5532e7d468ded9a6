#pragma once

#include <limits>
#include <memory>
#include <vector>

#include "recon/methods/backend.h"
#include "recon/methods/iterative/voxel_math.h"

namespace feldspar {

inline VolumeShape shape_of(const Grid& grid) {
  return {static_cast<int>(grid.size[0]), static_cast<int>(grid.size[1]),
          static_cast<int>(grid.size[2])};
}

/// A geometry and a grid, in the scanner frame, as projectors see them.
struct SystemMatrix {
  SystemMatrix(const Geometry& geometry, const Grid& grid);

  std::int64_t voxels() const { return std::int64_t{shape.x} * shape.y * shape.z; }
  std::int64_t view_pixels() const { return std::int64_t{columns} * rows; }

  VolumeShape shape;
  int columns, rows;
  std::vector<ViewRays> rays;
  std::vector<VoxelMatrix> matrices;
};

inline constexpr int most_views_at_once = 64;
/// A GPU keeps a weighted copy of so many views while it transposes them.
inline constexpr int views_transposed_at_once = 8;

/// Floats in a back end's memory, which the host may not be able to touch. Volumes have x varying
/// fastest; projections are whole views, one after another.
using Values = std::span<float>;

/// Owns its values. It must not outlive the operators that made it.
struct Buffer {
  Values values;
  std::shared_ptr<void> memory;
};

/// Takes the values from `first` on; the piece is a whole number of the units asked for.
using PieceVisitor = std::function<void(std::int64_t first, std::span<float> piece)>;

/// The system matrix A, applied to some views. Calls may return before they are done.
class Projector {
 public:
  virtual ~Projector() = default;

  virtual void forward(Values volume, ViewRange views, Values out) = 0;
  /// Adds the exact transpose of forward() to the volume.
  virtual void add_adjoint(Values projections, ViewRange views, Values volume) = 0;
  /// Voxel-driven and unweighted, of no more than most_views_at_once views.
  virtual void backproject(Values projections, ViewRange views, const VoxelUpdate& update,
                           Values volume) = 0;
  /// Applies with_length() to every pixel.
  virtual void apply_ray_lengths(Values projections, ViewRange views, RayLengths use) = 0;
};

/// Writes the gradient of a penalty on the volume.
using Regulariser = std::function<void(Values volume, Values gradient)>;

/// Memory and arithmetic on one back end. What it makes must not outlive it.
class Operators {
 public:
  virtual ~Operators() = default;

  /// Zeros.
  virtual Buffer allocate(std::int64_t count) = 0;
  virtual void write(Values to, std::int64_t unit, const PieceVisitor& fill) = 0;
  /// Returns the way to read what `from` holds after the calls so far. Later calls may overlap it.
  virtual std::function<void(const PieceVisitor&)> reading(Values from, std::int64_t unit) = 0;

  /// Also of values that are not numbers, which axpby() would keep.
  virtual void clear(Values values) = 0;
  /// Both are in this back end's memory, and have one shape.
  virtual void copy(const ArrayView& from, const ArrayView& to) = 0;
  /// Later calls come after what the array's owner has begun, and may be from a new thread.
  virtual void follow(const ArrayView& /*array*/) {}
  /// Waits for all calls so far.
  virtual void finish() {}

  /// y = a x + b y, and no less than `floor`.
  virtual void axpby(float a, Values x, float b, Values y, float floor = -HUGE_VALF) = 0;
  virtual double dot(Values x, Values y) = 0;
  /// Multiplies some views by their photon_share(). `open_beam` is one view.
  virtual void weigh(Values open_beam, Values measured, Values views) = 0;
  /// Steps from `ahead` to the next `volume`, and replaces the misfit's gradient at `ahead` by
  /// where the step after starts.
  virtual void descend(const PenalisedStep& step, Values ahead, Values curvature, Values gradient,
                       Values volume) = 0;

  /// For one tile: see tiled_projector().
  virtual std::unique_ptr<Projector> projector(const SystemMatrix& system) = 0;
  virtual Regulariser total_variation(VolumeShape shape) = 0;
};

/// Kernels count a tile's voxels in 32 bits.
inline constexpr std::int64_t most_tile_voxels = std::numeric_limits<int>::max();

/// For a grid of any size, which it takes in runs of whole slices.
std::unique_ptr<Projector> tiled_projector(Operators& operators, const Geometry& geometry,
                                           const Grid& grid,
                                           std::int64_t tile_voxels = most_tile_voxels);

}  // namespace feldspar
