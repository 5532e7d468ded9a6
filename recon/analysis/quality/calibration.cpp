#include "recon/analysis/quality/calibration.h"

#include <fmt/format.h>

#include "recon/base/error.h"
#include "recon/io/open_scan.h"

namespace feldspar {
namespace {

/// Volumes from elsewhere may come with a voxel size of 1 that stands for micrometres.
constexpr double largest_factor = 1e5;

/// Moving the axis along the beam scales the object and leaves every ray's angle as it was.
Recipe corrected(Recipe recipe, const Grid& grid, double factor) {
  const ScanFacts facts = describe(open_scan(recipe.scan, recipe.options), recipe.options);
  Options& options = recipe.options;
  if (facts.beam && facts.beam->value == Beam::parallel && facts.pixel_mm) {
    options.pixel_mm = {factor * facts.pixel_mm->value[0], factor * facts.pixel_mm->value[1]};
  } else if (facts.source_to_axis_mm) {
    options.source_to_axis_mm = factor * facts.source_to_axis_mm->value;
  }
  set_grid(options, grid);
  return recipe;
}

}  // namespace

double calibration_factor(const Measurement& measured, double true_length_mm) {
  const std::optional<double> length_mm = dimensions_of(measured).length_mm;
  const double factor = true_length_mm / length_mm.value_or(0);
  if (factor > 1 / largest_factor && factor < largest_factor) return factor;
  throw input_error(fmt::format("{} cannot be made {:g} mm long.", measured.name, true_length_mm),
                    "Choose a distance, profile or circle, and give its true length in mm.");
}

QaSubject calibrated(const QaSubject& subject, double factor, const std::stop_token& stop) {
  // Hounsfield units are ratios, which a change of scale leaves alone.
  const bool per_mm = subject.recipe && subject.volume.unit() != hounsfield_unit;
  QaSubject result = subject;
  result.volume = subject.volume.scaled(factor, per_mm ? 1 / factor : 1, stop);
  result.file.clear();
  for (Measurement& measurement : result.measurements) {
    for (Vec3& point : measurement.points) point = factor * point;
  }
  if (subject.recipe) result.recipe = corrected(*subject.recipe, result.volume.grid(), factor);
  return result;
}

}  // namespace feldspar
