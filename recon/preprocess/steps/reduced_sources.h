#pragma once

#include <vector>

#include "recon/scan/source_filter.h"

namespace feldspar {

/// The part of an image that is kept, in blocks that each become one pixel.
struct PixelBlocks {
  int first_column = 0, first_row = 0;
  int width = 1, height = 1;  ///< Of a block.
  int columns = 0, rows = 0;  ///< Of blocks.
};

/// Block means, as float32 unless a block is one pixel. Null stays null.
SharedSource in_blocks(SharedSource source, const PixelBlocks& blocks);

SharedSource with_views(SharedSource source, std::vector<int> views);

}  // namespace feldspar
