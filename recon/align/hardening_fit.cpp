#include "recon/align/hardening_fit.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "recon/align/smoothing.h"
#include "recon/base/least_squares.h"
#include "recon/volume/histogram.h"

namespace feldspar {
namespace {

constexpr int trial_side = 256;
constexpr int enough_views = 360;
constexpr std::size_t least_inside = 200;
// The RMS that may be left in the object, as a share of its value, for it to be of one material.
constexpr double most_unevenness = 0.12;

/// The pixels well inside the object and well outside, in each power's slice.
struct Samples {
  std::vector<std::array<double, 3>> inside, air;
  double longest_integral = 0;
};

/// Along the slice's rows and columns.
double longest_integral(const Image& slice, double spacing_mm) {
  double longest = 0;
  for (const Image& image : {slice, transposed(slice)}) {
    for (auto row = image.pixels.begin(); row != image.pixels.end(); row += image.columns) {
      longest = std::max(longest, std::accumulate(row, row + image.columns, 0.0) * spacing_mm);
    }
  }
  return longest;
}

Samples samples_of(const Job& job, const SliceMaker& make_slice) {
  Options options = hardening_trial(job);
  std::array<Image, 3> powers;
  double threshold = 0;
  for (std::size_t power = 1; power <= powers.size(); ++power) {
    options.polynomial.assign(power, 0);
    options.polynomial.push_back(1);
    const auto slice = make_slice(options);
    if (power == 1) threshold = histogram_of(voxels_of(*slice)).threshold;
    powers[power - 1] = smoothed(slice_image(*slice, job.frame), 1.2);
  }
  Image object = powers[0];
  for (float& value : object.pixels) value = value > threshold ? 1 : 0;
  object = smoothed(object, 2.2);

  Samples samples{.longest_integral = longest_integral(powers[0], options.spacing_mm->front())};
  for (int row = 0; row < trial_side; ++row) {
    for (int column = 0; column < trial_side; ++column) {
      if (std::hypot(column - trial_side / 2, row - trial_side / 2) > 0.47 * trial_side) continue;
      const std::array<double, 3> values{powers[0].at(column, row), powers[1].at(column, row),
                                         powers[2].at(column, row)};
      if (object.at(column, row) > 0.995F) samples.inside.push_back(values);
      if (object.at(column, row) < 0.005F) samples.air.push_back(values);
    }
  }
  return samples;
}

/// Empty unless it leaves the object even, and steepens as hardening demands, also past the longest
/// path seen here.
template <std::size_t Degree>
std::vector<double> fitted(const Samples& samples) {
  const auto terms = [](const std::array<double, 3>& values) {
    std::array<double, Degree> first{};
    std::copy_n(values.begin(), Degree, first.begin());
    return first;
  };
  LeastSquares<Degree> fit;
  for (const auto& values : samples.inside) fit.add(terms(values), 1);
  for (const auto& values : samples.air) fit.add(terms(values), 0);
  const auto mix = fit.solve();

  double squares = 0;
  for (const auto& values : samples.inside) {
    squares += std::pow(std::inner_product(mix.begin(), mix.end(), values.begin(), -1.0), 2);
  }
  std::vector<double> polynomial{0};
  double far_slope = 0;
  for (std::size_t i = 0; i < Degree; ++i) {
    polynomial.push_back(std::round(mix[i] / mix[0] * 1e7) / 1e7);
    far_slope += static_cast<double>(i + 1) * polynomial.back() *
                 std::pow(1.5 * samples.longest_integral, i);
  }
  const bool even =
      std::sqrt(squares / static_cast<double>(samples.inside.size())) < most_unevenness;
  if (even && mix[0] > 0 && polynomial[2] > 0 && far_slope > 1) return polynomial;
  return {};
}

HardeningFit failed(std::string_view cause) {
  return {.note = {Severity::warning, "hardening-not-fitted",
                   fmt::format("Beam hardening was not fitted: {}. Set --beam-hardening by eye, if "
                               "the slice shows cupping.",
                               cause)}};
}

}  // namespace

Options hardening_trial(const Job& job) {
  Options options = job.options;
  const std::int64_t factor =
      std::max(1, std::min(job.geometry.columns / trial_side, job.geometry.rows));
  for (std::int64_t& binning : options.binning) binning *= factor;
  options.view_step *= std::max<std::int64_t>(1, std::ssize(job.kept_views) / enough_views);
  options.beam_hardening = {};
  options.polynomial = {};
  options.ring_width_px = options.denoise = 0;
  options.method = Method::fdk;
  options.window = RampWindow::hann;
  options.cutoff = 1;
  options.mask = true;
  // One fit on every machine.
  options.backend = BackendChoice::cpu;

  const Coverage& field = job.coverage;
  const double spacing_mm = 2 * field.field_radius_mm / trial_side;
  const double source_z = field.beam == Beam::cone
                              ? job.geometry.views.front().source.z
                              : (field.field_bottom_mm + field.field_top_mm) / 2;
  const double margin_mm = (field.field_top_mm - field.field_bottom_mm) / 4;
  const double z = std::min(std::max(source_z, field.field_bottom_mm + margin_mm),
                            field.field_top_mm - margin_mm);
  Grid grid = centred_grid(job.frame == Frame::axis_z ? Index3{trial_side, trial_side, 1}
                                                      : Index3{trial_side, 1, trial_side},
                           {spacing_mm, spacing_mm, spacing_mm});
  grid.origin = grid.origin + from_scanner_frame(job.frame, {0, 0, z});
  set_grid(options, grid);
  return options;
}

HardeningFit fit_hardening(const Job& job, const SliceMaker& make_slice) {
  const Samples samples = samples_of(job, make_slice);
  if (samples.inside.size() < least_inside)
    return failed("the central slice holds too little solid material");
  std::vector<double> polynomial = fitted<3>(samples);
  if (polynomial.empty()) polynomial = fitted<2>(samples);
  if (polynomial.empty())
    return failed("the central slice shows no cupping, or more than one material");
  const std::string message = fmt::format(
      "Beam hardening is fitted for one material: polynomial {:.4g}.", fmt::join(polynomial, ","));
  return {std::move(polynomial), {Severity::info, "hardening-fitted", message}};
}

}  // namespace feldspar
