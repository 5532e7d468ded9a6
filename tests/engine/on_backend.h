#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <complex>

#include "recon/cuda/device/device_query.h"
#include "recon/engine/reconstructor.h"
#include "tests/support/scans.h"

#define SKIP_WITHOUT_GPU()                   \
  if (::feldspar::cuda_status().explanation) \
  GTEST_SKIP() << ::feldspar::cuda_status().explanation->what()

namespace feldspar::testing {

inline Options on_grid(const Grid& grid, BackendChoice backend) {
  Options options{.mask = false, .backend = backend};
  set_grid(options, grid);
  return options;
}

struct Result {
  Volume volume;
  Profile profile;

  bool has_note(std::string_view id) const {
    return std::ranges::count(profile.notes, id, &Note::id) > 0;
  }
};

inline Result reconstruct(const Scan& scan, const Options& options, Reconstructor& reconstructor) {
  MemorySink sink;
  Profile profile = reconstructor.run(scan, options, sink);
  return {std::move(*sink.volume()), std::move(profile)};
}

inline Result reconstruct(const Scan& scan, const Options& options) {
  static Reconstructor shared;
  return reconstruct(scan, options, shared);
}

/// By the CPU's general kernel, which single slices take.
inline Volume slice_by_slice(const Scan& scan, const Grid& grid) {
  Volume volume(grid);
  for (int k = 0; k < grid.size[2]; ++k) {
    Grid slice = grid;
    slice.size[2] = 1;
    slice.origin = grid.position(0, 0, k);
    const Result result = reconstruct(scan, on_grid(slice, BackendChoice::cpu));
    std::ranges::copy(result.volume.voxels(), &volume.voxels()[volume.offset(0, 0, k)]);
  }
  return volume;
}

/// Of a bead's image, in cycles a voxel.
inline double mtf50_along(const Volume& volume, int axis) {
  const Index3 size = volume.grid().size;
  std::vector<double> line_spread(size[axis]);
  for (std::int64_t at = 0; at < volume.grid().voxels(); ++at) {
    const Index3 index{at % size[0], at / size[0] % size[1], at / size[0] / size[1]};
    line_spread[index[axis]] += volume.voxels()[at];
  }
  const auto modulation = [&](double frequency) {
    std::complex<double> sum;
    for (int i = 0; i < size[axis]; ++i)
      sum += line_spread[i] * std::polar(1.0, 2 * pi * frequency * i);
    return std::abs(sum);
  };
  int step = 1;
  while (step < 5000 && modulation(1e-4 * step) > 0.5 * modulation(0)) ++step;
  return 1e-4 * step;
}

/// Runs each test once on the CPU and once on CUDA.
class OnBackend : public ::testing::TestWithParam<BackendChoice> {
 protected:
  void SetUp() override {
    if (GetParam() == BackendChoice::cuda) {
      SKIP_WITHOUT_GPU();
    }
  }

  static Options options_for(const Grid& grid) { return on_grid(grid, GetParam()); }
};

inline std::string backend_name(const ::testing::TestParamInfo<BackendChoice>& info) {
  return info.param == BackendChoice::cpu ? "cpu" : "cuda";
}

#define ON_BOTH_BACKENDS(Suite)                                                                 \
  using Suite = OnBackend; /* NOLINT(bugprone-macro-parentheses): a name. */                    \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values(BackendChoice::cpu, BackendChoice::cuda), \
                           backend_name)

}  // namespace feldspar::testing
