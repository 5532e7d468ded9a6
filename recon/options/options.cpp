#include "recon/options/options.h"

namespace feldspar {

void set_grid(Options& options, const Grid& grid) {
  options.size = grid.size;
  options.spacing_mm = {grid.spacing.x, grid.spacing.y, grid.spacing.z};
  options.origin_mm = {grid.origin.x, grid.origin.y, grid.origin.z};
  options.axes.reset();
  if (grid.axes != Grid{}.axes) {
    const auto& [a, b, c] = grid.axes;
    options.axes = {a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z};
  }
}

}  // namespace feldspar
