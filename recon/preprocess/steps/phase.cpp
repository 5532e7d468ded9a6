#include <fmt/format.h>

#include "recon/base/error.h"
#include "recon/options/option_binding.h"
#include "recon/preprocess/projection_step.h"
#include "recon/preprocess/steps/finishing.h"
#include "recon/scan/smoothing.h"

namespace feldspar {
namespace {

struct PhaseOptions {
  double delta_over_beta = 0;
  std::optional<double> energy_kev, distance_mm;

  bool operator==(const PhaseOptions&) const = default;
};

/// Solves (diagonal - spread ∂²) x = image down every column, with mirrors at its ends.
Image solved_down(Image image, float diagonal, float spread) {
  const std::size_t columns = image.columns;
  std::vector<float> inverse(image.rows);
  // Taken apart from the spread, the pivot keeps its precision when that is large.
  double excess = diagonal;
  for (int row = 0; row < image.rows; ++row) {
    const double pivot = excess + (row + 1 < image.rows ? spread : 0);
    inverse[row] = static_cast<float>(1 / pivot);
    excess = diagonal + spread * excess / pivot;
    float* line = &image.pixels[row * columns];
    const float* above = row > 0 ? line - columns : line;
    const float carried = row > 0 ? spread : 0;
    for (std::size_t at = 0; at < columns; ++at)
      line[at] = inverse[row] * (line[at] + carried * above[at]);
  }
  for (int row = image.rows - 2; row >= 0; --row) {
    float* line = &image.pixels[row * columns];
    for (std::size_t at = 0; at < columns; ++at)
      line[at] += spread * inverse[row] * line[at + columns];
  }
  return image;
}

/// Solves (1 - spread ∇²) x = image by alternating directions (Peaceman and Rachford, 1955), which
/// needs no padding. `spread` is in pixels squared, along rows and along columns.
Image screened(const Image& image, std::array<float, 2> spread) {
  const double widest = 1 + 8 * std::max(spread[0], spread[1]);
  const int rounds = 3 + static_cast<int>(1.5 * std::log(widest));
  const std::array sources{transposed(image), image};
  // What the other direction's operator, less the shift, makes of the latest x.
  Image other = image, x = image;
  std::ranges::fill(other.pixels, 0.0F);
  std::ranges::fill(x.pixels, 0.0F);
  for (int round = 0; round < rounds; ++round) {
    const auto shift = static_cast<float>(0.5 * std::pow(widest, 1 - round / (rounds - 1.0)));
    for (int axis = 0; axis < 2; ++axis) {
      for (std::size_t at = 0; at < x.pixels.size(); ++at) other.pixels[at] -= shift * x.pixels[at];
      other = transposed(other);
      std::ranges::transform(sources[axis].pixels, other.pixels, other.pixels.begin(),
                             std::minus{});
      x = solved_down(other, 0.5F + shift, spread[axis]);
      for (std::size_t at = 0; at < x.pixels.size(); ++at) other.pixels[at] -= shift * x.pixels[at];
    }
  }
  return x;
}

/// Paganin et al., J. Microsc. 206, 2002. A cone beam's distance and pixel are both divided by its
/// magnification.
void retrieve_phase(StepInput& input) {
  Job& job = input.job;
  const auto& options = job.options.of<PhaseOptions>();
  if (options.delta_over_beta == 0) return;
  const bool cone = job.geometry.beam == Beam::cone;
  if (!options.energy_kev || (!cone && !options.distance_mm)) {
    throw input_error(
        "Phase retrieval needs the X-rays' energy, and for a parallel beam the distance to the "
        "detector.",
        cone ? "Give --energy in keV." : "Give --energy in keV and --propagation in mm.");
  }
  const double near_mm = cone ? job.facts.source_to_axis_mm->value : 0,
               far_mm = cone ? job.facts.source_to_detector_mm->value : 0;
  const double magnification = cone ? far_mm / near_mm : 1;
  const double wavelength_mm = 1.23984198e-6 / *options.energy_kev;
  const double delta_per_mu_mm = options.delta_over_beta * wavelength_mm / (4 * pi);
  const double spread_mm2 = std::max(0.0, options.distance_mm.value_or(far_mm - near_mm)) *
                            magnification * delta_per_mu_mm;
  const View& view = job.geometry.views.front();
  const auto in_pixels = [&](Vec3 step) {
    return static_cast<float>(std::min(1e8, spread_mm2 / dot(step, step)));
  };
  const std::array spread{in_pixels(view.column_step), in_pixels(view.row_step)};
  job.notes.push_back({Severity::info, "phase",
                       fmt::format("Phase retrieval smooths over about {:.2g} pixels. The values "
                                   "are attenuation; times {:.4g} mm they are δ.",
                                   std::sqrt(spread[0]), delta_per_mu_mm)});
  finish_with(job, input.survey,
              {.step = "phase",
               .halo = std::nullopt,
               .before_linearisation = true,
               .change = [=](int, RowRange, Image& image) {
                 for (float& pixel : image.pixels)
                   pixel = -std::expm1(-std::clamp(pixel, -10.0F, 20.0F));
                 image = screened(image, spread);
                 for (float& pixel : image.pixels) pixel = -std::log1p(-std::min(pixel, 1 - 1e-6F));
               }});
}

}  // namespace

ProjectionStep phase_step() {
  return {
      .phase = ProjectionStep::Phase::finished,
      .options = in_group(
          "corrections",
          {option(
               &PhaseOptions::delta_over_beta, "paganin", "Phase: δ/β",
               "Applies Paganin phase retrieval, which turns the bright and dark fringes at edges "
               "into contrast. Give the ratio of δ to β of the object's material; 0 is off.",
               {.minimum = 0, .maximum = 1e6}),
           option(&PhaseOptions::energy_kev, "energy", "Phase: energy",
                  "The X-rays' mean energy, for phase retrieval.",
                  {.unit = "keV", .minimum = 0.1, .maximum = 1e4}),
           option(&PhaseOptions::distance_mm, "propagation", "Phase: distance",
                  "The distance from the object to the detector, for phase "
                  "retrieval. Default: that of a cone beam's geometry.",
                  {.unit = "mm", .minimum = 0, .maximum = 1e6})}),
      .apply = retrieve_phase};
}

}  // namespace feldspar
