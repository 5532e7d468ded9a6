#include "recon/preprocess/projection_step.h"

namespace feldspar {
namespace {

std::vector<float> flat_change(const Intensity& intensity, const Image& late_flat) {
  const IntensityModel model = intensity.model();
  std::vector<float> change;
  change.reserve(late_flat.pixels.size());
  for (int row = 0; row < late_flat.rows; ++row) {
    const float* stored = &late_flat.pixels[static_cast<std::size_t>(row) * late_flat.columns];
    for (int column = 0; column < late_flat.columns; ++column) {
      change.push_back(-line_integral(model, stored, column, row));
    }
  }
  return change;
}

/// Each view gets its own blend of the flat fields from before and after the scan.
void blend_flats(StepInput& input) {
  const Job& job = input.job;
  if (!job.late_flats || job.facts.input_kind->value != InputKind::counts) return;
  input.tables.flat_change = input.measure([&] {
    return flat_change(input.intensity(), repaired(input.survey.late_flat, input.tables.repairs));
  });
  const auto last_view = static_cast<float>(std::max(1, job.facts.views->value - 1));
  for (const int view : job.kept_views) {
    input.tables.views.push_back({.late_share = static_cast<float>(view) / last_view});
  }
}

}  // namespace

ProjectionStep flat_blend_step() {
  return {.phase = ProjectionStep::Phase::calibration, .apply = blend_flats};
}

}  // namespace feldspar
