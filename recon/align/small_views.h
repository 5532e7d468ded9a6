#pragma once

#include <stop_token>
#include <vector>

#include "recon/preprocess/intensity.h"

namespace feldspar {

/// Smooth, small copies of some views' line integrals. Each is transposed: at(row, column).
struct SmallViews {
  int column_factor = 1, row_factor = 1;  ///< The job's pixels in one of these.
  int columns = 0, rows = 0;
  std::vector<Image> images;
};

SmallViews read_small_views(const Job& job, const Survey& survey, const std::vector<int>& views,
                            int column_factor, const std::stop_token& stop);

/// Smaller again by `factor`, in each direction that has room for it.
SmallViews shrunk(const SmallViews& views, int factor);

}  // namespace feldspar
