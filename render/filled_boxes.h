#pragma once

#include <vector>

#include "recon/geometry/grid.h"

namespace feldspar {

/// Joins the boxes of a volume as they are written, in any order, into boxes that are safe to read.
class FilledBoxes {
 public:
  void add(Box box);
  Box largest() const;

 private:
  std::vector<Box> boxes_;
};

}  // namespace feldspar
