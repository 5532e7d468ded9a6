#include "recon/catalogue/option_table.h"
#include "tests/engine/on_backend.h"

namespace feldspar::testing {
namespace {

ON_BOTH_BACKENDS(DetailedProfile);

TEST_P(DetailedProfile, TimesFusedStepsApartAndChangesNoResult) {
  // A short scan of counts, with padding and a correction, gives every step something to do.
  CircularScan circle = test_circle(63, 50);
  circle.angles_deg = even_angles_deg(50, 220);
  const Scan scan = simulated_scan(demo_phantom(100), circular_geometry(circle), {.i0 = 60000});
  Options options = options_for(centred_grid({40, 40, 40}, {5, 5, 5}));
  options = with_options(options, {{"pad", "0.2"}});
  options.gpu_memory_limit_bytes = 4 << 20;  // Several pieces to a batch.
  options = with_options(options, {{"drift", "on"}, {"rings", "5"}, {"beam-hardening", "0.05"}});
  const Result fused = reconstruct(scan, options);
  options.detailed_profile = true;
  const Result apart = reconstruct(scan, options);

  EXPECT_GT(peak(fused.volume), water_attenuation);
  EXPECT_LT(largest_difference(fused.volume, apart.volume), 1e-5 * peak(fused.volume));
  EXPECT_EQ(apart.profile.total(Stage::preprocess).calls, 0);
  std::vector<Stage> steps{Stage::flat_log, Stage::pixel_corrections, Stage::weighting};
  if (GetParam() == BackendChoice::cuda) {
    steps.insert(steps.end(), {Stage::ramp_fft, Stage::ramp_response, Stage::ramp_store});
  }
  for (const Stage step : steps) {
    EXPECT_GT(apart.profile.total(step).busy_s, 0) << stage_name(step);
    EXPECT_EQ(fused.profile.total(step).calls, 0) << stage_name(step);
  }
}

}  // namespace
}  // namespace feldspar::testing
