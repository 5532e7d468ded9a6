#pragma once

#include <array>
#include <vector>

#include "recon/scan/projection_source.h"

namespace feldspar {

/// A bad pixel takes a value between those of two good ones, in its row or in its column.
struct PixelRepair {
  struct Place {
    int column = 0, row = 0;
  };
  Place bad;
  std::array<Place, 2> good;
  float second_share = 0;
};

/// An empty image stays empty.
Image repaired(Image image, const std::vector<PixelRepair>& repairs);

}  // namespace feldspar
