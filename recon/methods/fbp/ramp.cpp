#include "recon/methods/fbp/ramp.h"

#include <algorithm>
#include <bit>

#include "recon/options/option_binding.h"

namespace feldspar {
namespace {

/// A power of two, or 3/4 or 5/8 of one: lengths that every FFT library is quick at.
int fast_length(int at_least) {
  const int power = static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(at_least, 64))));
  for (const int length : {power / 8 * 5, power / 4 * 3}) {
    if (length >= at_least) return length;
  }
  return power;
}

/// `frequency` is 1 at the cut-off.
double window_gain(RampWindow window, double frequency) {
  if (frequency > 1) return 0;
  const double phase = pi * frequency;
  switch (window) {
    case RampWindow::ram_lak: break;
    case RampWindow::shepp_logan: return phase == 0 ? 1 : std::sin(phase / 2) / (phase / 2);
    case RampWindow::cosine: return std::cos(phase / 2);
    case RampWindow::hamming: return 0.54 + 0.46 * std::cos(phase);
    case RampWindow::hann: return 0.5 + 0.5 * std::cos(phase);
  }
  return 1;
}

/// The columns to add on each side for the long side's mirror image about the axis to fit.
std::array<int, 2> mirror_columns(const Geometry& geometry) {
  const double last = geometry.columns - 1;
  double before = 0;
  double after = 0;
  for (const View& view : geometry.views) {
    const double axis =
        project(projection_matrix(geometry, view), {0, 0, height_mm(geometry.beam, view)}).column;
    before = std::max(before, last - 2 * axis);
    after = std::max(after, 2 * axis - last);
  }
  // The mirror image of a detector that is turned aside is a little wider than itself.
  return {static_cast<int>(std::ceil(1.05 * before)), static_cast<int>(std::ceil(1.05 * after))};
}

/// The same for a detector that moves: filtered rows must reach across the whole field.
std::array<int, 2> field_columns(const Job& job) {
  double before = 0, after = 0;
  for (const View& view : job.geometry.views) {
    const Bearings bearings(job.geometry.beam, view);
    for (const double fan : {job.coverage.fan_low, job.coverage.fan_high}) {
      const Vec3 point =
          fan * bearings.across +
          (job.geometry.beam == Beam::cone ? view.source - bearings.toward_source : Vec3{});
      const double column = project(projection_matrix(job.geometry, view), point).column;
      before = std::max(before, -column);
      after = std::max(after, column - (job.geometry.columns - 1));
    }
  }
  return {static_cast<int>(1.05 * before) + 2, static_cast<int>(1.05 * after) + 2};
}

}  // namespace

FilterLayout filter_layout(const Job& job) {
  const auto& options = job.options.of<RampOptions>();
  const int columns = job.geometry.columns;
  const Coverage& coverage = job.coverage;
  if (suits_plates(coverage.path) && !options.extend_rows && options.truncation_padding == 0) {
    // The two ends meet as far from the detector as they can.
    const int length = fast_length(3 * columns), spare = length - columns;
    return {.fft_length = length,
            .filtered_columns = columns,
            .extension_before = spare / 2,
            .extension_after = spare - spare / 2,
            .extension = Extension::level};
  }
  const auto [before, after] = coverage.moving_detector   ? field_columns(job)
                               : coverage.offset_detector ? mirror_columns(job.geometry)
                                                          : std::array{0, 0};
  // A mirror image would not know which edges are feathered.
  const bool round =
      options.extend_rows || (coverage.moving_detector && options.truncation_padding > 0);
  const double padding = round ? 0.75 : options.truncation_padding;
  // RTK doubles the width of an offset detector before it pads.
  const int widths = coverage.offset_detector && !round ? 2 : 1;
  int extension = std::min(static_cast<int>(padding * widths * columns), columns - 1);
  if (extension < 2) extension = 0;
  const int filtered_columns = before + columns + after;
  // Twice the longest distance between an input and an output keeps the convolution linear.
  return {.fft_length = fast_length(2 * (filtered_columns + extension)),
          .columns_before = before,
          .filtered_columns = filtered_columns,
          .extension_before = before > after && !coverage.moving_detector ? 0 : extension,
          .extension_after = after > before && !coverage.moving_detector ? 0 : extension,
          .extension = round ? Extension::round : Extension::mirror};
}

std::vector<float> ramp_response(int fft_length, const Options& options) {
  const auto& ramp = options.of<RampOptions>();
  // Sampling the ramp in space, not frequency, keeps its DC term and avoids a constant offset.
  const int half = fft_length / 2;
  std::vector<double> cosines(fft_length);
  for (int i = 0; i < fft_length; ++i) cosines[i] = std::cos(2 * pi * i / fft_length);
  std::vector<double> odd_taps;
  for (int n = 1; n < half; n += 2) odd_taps.push_back(-1 / (pi * pi * n * n));

  std::vector<float> response(fft_length);
  // Only odd taps remain beside the centre, so the gains at k and half - k add up to 1/2.
  for (int k = 0; k <= half / 2; ++k) {
    double swing = 0;
    int phase = k;
    for (const double tap : odd_taps) {
      swing += 2 * tap * cosines[phase];
      phase += 2 * k - (phase + 2 * k >= fft_length ? fft_length : 0);
    }
    for (const auto& [bin, gain] : {std::pair{k, 0.25 + swing}, {half - k, 0.25 - swing}}) {
      const double windowed =
          gain * window_gain(ramp.window, bin / (half * ramp.cutoff)) / fft_length;
      response[bin] = response[(fft_length - bin) % fft_length] = static_cast<float>(windowed);
    }
  }
  return response;
}

void add_hilbert_response(std::vector<float>& response) {
  const auto length = static_cast<int>(response.size());
  std::vector<double> sines(length);
  for (int i = 0; i < length; ++i) sines[i] = std::sin(2 * pi * i / length);
  for (int bin = 1; bin < length / 2; ++bin) {
    double gain = 0;
    for (std::int64_t n = 1; n < length / 2; n += 2) gain += 4 / (pi * n) * sines[n * bin % length];
    // It only mends shading, and would ring if it went on to the highest frequencies.
    const auto faded = static_cast<float>(gain * std::cos(pi * bin / length) / length);
    response[bin] += faded;
    response[length - bin] -= faded;
  }
}

OptionSpecs ramp_options() {
  OptionSpecs specs = in_group(
      "filter",
      {option(&RampOptions::window, "window", "Ramp window",
              "The window of the ramp filter, from the sharpest and noisiest (ram-lak) to the "
              "smoothest (hann).",
              {.choices = {"ram-lak", "shepp-logan", "cosine", "hamming", "hann"}}),
       option(&RampOptions::cutoff, "cutoff", "Cut-off",
              "The cut-off frequency of the ramp filter's window. Lower is smoother.",
              {.unit = "× Nyquist", .minimum = 0.01, .maximum = 1}),
       option(&RampOptions::truncation_padding, "pad", "Truncation padding",
              "Continues each row smoothly past its ends, for an object wider than the detector.",
              {.unit = "× width", .minimum = 0, .maximum = 1})});
  specs.push_back(
      option(&RampOptions::extend_rows, "extend-rows", "Object wider than detector",
             "Removes the bright rim of an object wider than the detector, by extending each row "
             "to where a round object would end. Unlike pad, it finds the length by itself.",
             {.group = "corrections"}));
  return specs;
}

}  // namespace feldspar
