#include "recon/methods/fbp/stage_memory.h"

#include <algorithm>

namespace feldspar {

void add_stage_memory(Profile& profile, const FdkSetup& setup, const Plan& plan) {
  const auto enter = [&](Stage stage, std::int64_t host_bytes, std::int64_t gpu_bytes) {
    // A detailed profile may have the stage's steps instead.
    const bool in_steps =
        stage == Stage::preprocess || (stage == Stage::ramp && plan.device_bytes > 0);
    if (setup.detailed_profile() && in_steps) return;
    StageTotal& row = profile.row(stage);
    row.host_bytes = host_bytes;
    row.gpu_bytes = gpu_bytes;
  };
  constexpr std::int64_t value = sizeof(float);
  const std::int64_t view = static_cast<std::int64_t>(setup.stack().row_bytes()) * plan.most_rows();
  const std::int64_t stored = view * plan.batch_views;
  const std::int64_t filtered =
      value * setup.layout().filtered_columns * plan.most_rows() * plan.batch_views;
  const std::int64_t slice = value * setup.grid().size[0] * setup.grid().size[1];
  const std::int64_t slab = slice * plan.most_slices();
  if (plan.device_bytes == 0) {
    enter(Stage::read, stored, 0);
    enter(Stage::preprocess, stored, 0);
    enter(Stage::ramp, filtered, 0);
    enter(Stage::backproject, filtered + slab, 0);
    enter(Stage::write, slab, 0);
    return;
  }
  const std::int64_t staging = view * plan.staging_views * staging_buffers;
  const std::int64_t fft = value * setup.layout().fft_length * plan.fft_rows;
  const std::int64_t downloads = slice * plan.download_slices * download_buffers;
  enter(Stage::read, staging, 0);
  enter(Stage::upload, staging, 2 * stored);
  enter(Stage::preprocess, 0, stored + fft);
  enter(Stage::ramp, 0, fft + filtered);
  enter(Stage::backproject, 0, filtered + slab);
  enter(Stage::download, downloads, slab);
  enter(Stage::write, downloads, 0);
}

}  // namespace feldspar
