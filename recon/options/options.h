#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "recon/geometry/geometry.h"
#include "recon/geometry/grid.h"

namespace feldspar {

enum class InputKind { counts, transmission, line_integrals };
enum class RotationAxis { vertical, horizontal };
enum class Direction { given, reversed, automatic };
enum class RampWindow { ram_lak, shepp_logan, cosine, hamming, hann };
enum class Method { fdk, sart, cgls };
enum class Start { zero, fdk };
enum class BackendChoice { automatic, cuda, cpu };
enum class Detection { automatic, off };

/// A number that is typed, or left to the scan's files, or `auto`: estimated from the projections.
struct Estimable {
  std::optional<double> value;
  bool automatic = false;

  bool operator==(const Estimable&) const = default;
};

/// Everything that a user can set. option_table.cpp gives each member its name, unit and help.
/// An empty value leaves the matter to the scan's files or to a default. Paths are UTF-8.
struct Options {
  // Files beside the scan, read by open_scan().
  std::string geometry_file;
  std::string angles_file;
  std::string raw_layout;
  std::vector<std::string> flat_files;
  std::vector<std::string> late_flat_files;
  std::vector<std::string> dark_files;
  std::string shifts_file;

  std::optional<InputKind> input_kind;
  Estimable i0;

  std::optional<Beam> beam;
  std::optional<double> source_to_axis_mm;
  std::optional<double> source_to_detector_mm;
  std::optional<std::array<double, 2>> pixel_mm;
  std::optional<double> arc_deg;
  std::optional<Direction> direction;
  RotationAxis rotation_axis = RotationAxis::vertical;
  Estimable axis_offset_px;
  std::optional<double> central_row_px;
  Estimable tilt_deg;
  std::optional<double> slant_deg;

  /// Left, right, top, bottom. The geometry above refers to the images before crop and binning.
  std::array<std::int64_t, 4> crop_px{};
  std::array<std::int64_t, 2> binning{1, 1};
  std::string skipped_views;
  std::int64_t view_step = 1;

  bool bad_pixels = false;
  double zinger_percent = 0;
  bool drift = false;
  double ring_width_px = 0;
  double scatter_percent = 0;
  std::vector<double> polynomial;
  Estimable beam_hardening;
  bool extend_rows = false;
  double denoise = 0;

  RampWindow window = RampWindow::ram_lak;
  double cutoff = 1;
  double truncation_padding = 0;
  std::optional<double> short_scan_gap_deg;
  Detection offset_detector = Detection::automatic;

  Method method = Method::fdk;
  std::int64_t iterations = 10;
  Start start = Start::zero;
  std::optional<std::int64_t> subset_views;
  double relaxation = 0.5;
  bool non_negative = true;
  double total_variation = 0;

  std::optional<Index3> size;
  std::optional<std::array<double, 3>> spacing_mm;
  std::optional<std::array<double, 3>> origin_mm;
  /// The grid's three axes, one after another.
  std::optional<std::array<double, 9>> axes;
  bool mask = true;

  BackendChoice backend = BackendChoice::automatic;
  std::string devices;
  std::optional<std::int64_t> threads;
  std::optional<std::int64_t> memory_limit_bytes;
  std::optional<std::int64_t> gpu_memory_limit_bytes;
  bool detailed_profile = false;

  bool operator==(const Options&) const = default;
};

/// Makes `grid` the output grid.
void set_grid(Options& options, const Grid& grid);

}  // namespace feldspar
