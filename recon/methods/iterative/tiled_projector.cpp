#include "recon/methods/iterative/operators.h"

namespace feldspar {
namespace {

/// Interpolation is linear and a tile is zero outside, so the tiles' projections add up exactly.
class TiledProjector final : public Projector {
 public:
  TiledProjector(Operators& operators, const Geometry& geometry, const Grid& grid,
                 std::int64_t tile_slices)
      : operators_(operators), whole_(operators.projector({geometry, grid})) {
    for (std::int64_t first = 0; first < grid.size[2]; first += tile_slices) {
      Grid part = grid;
      part.origin = grid.position(0, 0, first);
      part.size[2] = std::min(tile_slices, grid.size[2] - first);
      tiles_.push_back({first * grid.size[0] * grid.size[1], part.voxels(),
                        operators.projector({geometry, part})});
    }
  }

  void forward(Values volume, ViewRange views, Values out) override {
    if (share_.values.size() < out.size()) share_ = operators_.allocate(std::ssize(out));
    const Values share = share_.values.first(out.size());
    for (const Tile& tile : tiles_) {
      tile.projector->forward(tile.of(volume), views, tile.first == 0 ? out : share);
      if (tile.first > 0) operators_.axpby(1, share, 1, out);
    }
  }

  void add_adjoint(Values projections, ViewRange views, Values volume) override {
    for (const Tile& tile : tiles_)
      tile.projector->add_adjoint(projections, views, tile.of(volume));
  }

  void backproject(Values projections, ViewRange views, const VoxelUpdate& update,
                   Values volume) override {
    for (const Tile& tile : tiles_)
      tile.projector->backproject(projections, views, update, tile.of(volume));
  }

  void apply_ray_lengths(Values projections, ViewRange views, RayLengths use) override {
    whole_->apply_ray_lengths(projections, views, use);
  }

 private:
  struct Tile {
    std::int64_t first, voxels;
    std::unique_ptr<Projector> projector;

    Values of(Values volume) const { return volume.subspan(first, voxels); }
  };

  Operators& operators_;
  std::unique_ptr<Projector> whole_;  ///< For the rays' lengths, which touch no voxel.
  std::vector<Tile> tiles_;
  Buffer share_;
};

}  // namespace

std::unique_ptr<Projector> tiled_projector(Operators& operators, const Geometry& geometry,
                                           const Grid& grid, std::int64_t tile_voxels) {
  if (grid.voxels() <= tile_voxels) return operators.projector({geometry, grid});
  return std::make_unique<TiledProjector>(
      operators, geometry, grid,
      std::max<std::int64_t>(1, tile_voxels / (grid.size[0] * grid.size[1])));
}

}  // namespace feldspar
