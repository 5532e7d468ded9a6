#include <cuda_runtime_api.h>

#include <iostream>

#include "recon/base/gpu_errors.h"
#include "recon/catalogue/option_table.h"
#include "recon/cuda/fbp/filter_kernels.h"
#include "tests/engine/on_backend.h"
#include "tests/faults/injection.h"

using feldspar::testing::Call;
using feldspar::testing::fails_now;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {

decltype(cudaMalloc) __real_cudaMalloc;
decltype(cudaMalloc3DArray) __real_cudaMalloc3DArray;
decltype(cudaEventSynchronize) __real_cudaEventSynchronize;

cudaError_t __wrap_cudaMalloc(void** memory, size_t bytes) {
  // No card has so much, so the error is the driver's own.
  return __real_cudaMalloc(memory, fails_now(Call::gpu_allocation) ? size_t{1} << 46 : bytes);
}

cudaError_t __wrap_cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                                     cudaExtent extent, unsigned flags) {
  if (fails_now(Call::gpu_allocation)) return cudaErrorMemoryAllocation;
  return __real_cudaMalloc3DArray(array, format, extent, flags);
}

cudaError_t __wrap_cudaEventSynchronize(cudaEvent_t event) {
  if (fails_now(Call::gpu_wait)) {
    // A kernel that really crashes, on rows that are nowhere.
    feldspar::launch_apply_response({.lines = 2, .layout = {.fft_length = 64}}, nullptr, nullptr);
    return cudaDeviceSynchronize();
  }
  return __real_cudaEventSynchronize(event);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace feldspar::testing {
namespace {

class GpuFaults : public ::testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_GPU(); }

  static std::size_t free_gpu_bytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
    return free;
  }

  Result run_anew() const {
    Reconstructor reconstructor;
    return reconstruct(scan, options, reconstructor);
  }

  Scan scan = simulated_scan(demo_phantom(100), circular_geometry(test_circle(64, 60)));
  Options options = on_grid(centred_grid({128, 128, 128}, {2, 2, 2}), BackendChoice::cuda);
};

TEST_F(GpuFaults, EveryAllocationThatFailsLeadsToASmallerPlan) {
  for (const double tilt_deg : {0, 3}) {  // For both kernels.
    CircularScan circle = test_circle(64, 60);
    circle.tilt_deg = tilt_deg;
    scan = simulated_scan(demo_phantom(100), circular_geometry(circle));
    const Result whole = [&] {
      const Injection counting(Call::gpu_allocation, -1);
      return run_anew();
    }();
    const std::int64_t calls = Injection::calls();
    ASSERT_GE(calls, 6);
    const std::size_t free = free_gpu_bytes();
    for (std::int64_t number = 0; number < calls; ++number) {
      SCOPED_TRACE(number);
      const Injection injection(Call::gpu_allocation, number);
      const Result result = run_anew();
      EXPECT_TRUE(result.has_note("replanned"));
      EXPECT_LE(result.profile.gpu_bytes, whole.profile.gpu_bytes / 2);
      EXPECT_LT(largest_difference(result.volume, whole.volume), 1e-4 * peak(whole.volume));
    }
    EXPECT_EQ(free_gpu_bytes(), free);
  }
}

TEST_F(GpuFaults, AfterAFatalErrorTheCpuTakesOver) {
  const auto crash_and_go_on = [&] {
    options.backend = BackendChoice::automatic;
    Reconstructor reconstructor;
    try {
      const Injection injection(Call::gpu_wait, 4);
      reconstruct(scan, options, reconstructor);
    } catch (const GpuLost&) {
      // A new one meets the fault for itself.
      for (const Result& next : {reconstruct(scan, options, reconstructor), run_anew()}) {
        std::cerr << next.profile.backend << ": " << next.profile.fallback_reason << '\n';
      }
    }
    return 0;
  };
  // In a process of its own, which has no CUDA afterwards.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::exit(crash_and_go_on()), ::testing::ExitedWithCode(0),
              "cpu: .*cudaErrorIllegalAddress.*\ncpu: ");
}

TEST_F(GpuFaults, TwoHundredRunsLeaveItsMemoryFlat) {
  Reconstructor reconstructor;
  std::size_t free = 0;
  for (int run = 0; run < 224; ++run) {
    // After two rounds of all twelve kinds, which load their kernels.
    if (run == 24) free = free_gpu_bytes();
    const std::int64_t side = 64 + 16 * (run % 4);
    set_grid(options, centred_grid({side, side, side}, {2, 2, 2}));
    options.method = run % 3 == 0 ? "sart" : "fdk";
    options = with_options(options, {{"iterations", "1"}});
    options.devices = run % 3 == 1 ? "0,0" : "";
    reconstruct(scan, options, reconstructor);
  }
  EXPECT_EQ(free_gpu_bytes(), free);
}

}  // namespace
}  // namespace feldspar::testing
