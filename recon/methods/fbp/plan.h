#pragma once

#include <cstdint>
#include <vector>

#include "recon/base/size_limits.h"
#include "recon/preprocess/job.h"

namespace feldspar {

/// Slices of the kernel grid that are reconstructed together, and what they need of the scan.
struct Slab {
  std::int64_t first_slice = 0;
  std::int64_t slices = 0;
  /// With a repeat of the detector's first or last row, or the outer half of that row would fade to
  /// zero.
  RowRange rows;
  ViewRange views{0, max_views};
};

// Buffer counts and sizes of a back end with its own memory, which the plan must reckon with.
inline constexpr int staging_buffers = 3;
inline constexpr int download_buffers = 2;
/// The most rows of zeros that a back end puts around a filtered view; twice it in half precision.
inline constexpr int most_border_rows = 128;
/// The CPU pads slabs to a multiple of this many slices, and hands over as many at a time.
inline constexpr int host_slice_group = 16;

/// What a back end offers the plan.
struct Capacity {
  bool separate_device_memory = false;
  std::int64_t host_bytes = 0;
  std::int64_t device_bytes = 0;
  int batch_views = 0;  ///< The most views that it takes at once.
  int least_slabs = 1;
  int workers = 1;  ///< That share the slabs, in this process and in others.
  int threads = 1;
  std::int64_t filter_bytes = 0;  ///< The most that a GPU filters at once.
  double updates_per_s = 0;
  double filtered_pixels_per_s = 0;
  double transfer_bytes_per_s = 0;
};

struct Plan {
  std::vector<Slab> slabs;
  int batch_views = 0;    ///< Backprojected together.
  int staging_views = 0;  ///< Read together; no more than a batch.
  int fft_rows = 0;       ///< Filtered together on a GPU; even.
  int fft_length = 0;
  int slab_buffers = 1;  ///< With 2, a slab is written while the next is summed.
  std::int64_t download_slices = 0;
  std::int64_t row_bytes = 0, slice_bytes = 0;
  int slabs_if_unlimited = 0;
  std::int64_t host_bytes = 0;  ///< Working memory, without the sink's.
  std::int64_t device_bytes = 0;
  double estimated_s = 0;

  std::int64_t most_slices() const;
  int most_rows() const;
  /// Of each buffer.
  std::int64_t staging_bytes() const { return row_bytes * most_rows() * staging_views; }
  std::int64_t download_bytes() const { return slice_bytes * download_slices; }
};

/// The quickest way to split a job that fits the memory. Throws a machine error if none does.
Plan make_plan(const Job& job, const Capacity& capacity);

/// With the whole volume in one slab, so that each view is needed once. Empty if that does not fit.
std::optional<Plan> one_slab_plan(const Job& job, const Capacity& capacity);

}  // namespace feldspar
