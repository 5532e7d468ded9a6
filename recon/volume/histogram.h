#pragma once

#include <cstdint>
#include <vector>

#include "recon/volume/slicing.h"

namespace feldspar {

struct ValueRange {
  double low = 0;
  double high = 1;

  double width() const { return high - low; }
  double middle() const { return 0.5 * (low + high); }
  double at(double fraction) const { return low + fraction * width(); }
  double fraction_of(double value) const { return (value - low) / width(); }
  bool operator==(const ValueRange&) const = default;
};

/// How a volume's finite values are distributed.
struct Histogram {
  /// What `counts` covers: everything but far outliers. Never of zero width.
  ValueRange range;
  std::vector<std::int64_t> counts;
  /// A display window from the background to the densest material that is not rare.
  ValueRange window;
  /// The value that best separates material from background (Otsu's).
  double threshold = 0.5;
};

/// From a sample of voxels spread over the volume, so it is quick at any size.
Histogram histogram_of(const Voxels& voxels);

}  // namespace feldspar
