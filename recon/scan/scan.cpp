#include "recon/scan/scan.h"

#include "recon/geometry/axis.h"
#include "recon/geometry/circular.h"
#include "recon/scan/turned.h"

namespace feldspar {
namespace {

template <typename T>
void state(Fact<T>& fact, T value, Provenance from) {
  fact = Sourced<T>{std::move(value), from};
}

template <typename T>
void assume(Fact<T>& fact, T value) {
  if (!fact) state(fact, std::move(value), Provenance::assumed);
}

template <typename T>
void overrule(Fact<T>& fact, const std::optional<T>& typed) {
  if (typed) state(fact, *typed, Provenance::typed);
}

void read_geometry(ScanFacts& facts, const Geometry& stored) {
  const bool turn = axis_lies_along_rows(stored);
  CircularScan scan = nearest_circular_scan(turn ? turned(stored) : stored);
  if (turn) std::swap(scan.pixel_mm[0], scan.pixel_mm[1]);
  // A reader may have marked a value as its guess.
  const auto take = [](auto& fact, auto value) {
    state(fact, std::move(value), fact ? fact->from : Provenance::read);
  };
  take(facts.beam, scan.beam);
  take(facts.views, static_cast<int>(stored.views.size()));
  take(facts.angles_deg, scan.angles_deg);
  if (scan.beam == Beam::cone) {
    take(facts.source_to_axis_mm, scan.source_to_axis_mm);
    take(facts.source_to_detector_mm, scan.source_to_detector_mm);
  }
  take(facts.detector_pixels, std::array{stored.columns, stored.rows});
  take(facts.pixel_mm, scan.pixel_mm);
  take(facts.axis_offset_px, scan.axis_offset_px);
  take(facts.central_row_px, *scan.central_row_px);
  take(facts.tilt_deg, scan.tilt_deg);
  take(facts.slant_deg, scan.slant_deg);
}

void apply_typed(ScanFacts& facts, const Options& options) {
  overrule(facts.beam, options.beam);
  overrule(facts.source_to_axis_mm, options.source_to_axis_mm);
  overrule(facts.source_to_detector_mm, options.source_to_detector_mm);
  overrule(facts.pixel_mm, options.pixel_mm);
  overrule(facts.axis_offset_px, options.axis_offset_px.value);
  overrule(facts.central_row_px, options.central_row_px);
  overrule(facts.tilt_deg, options.tilt_deg.value);
  overrule(facts.slant_deg, options.slant_deg);
  overrule(facts.input_kind, options.input_kind);
  overrule(facts.i0, options.i0.value);
  if (options.i0.automatic) facts.i0.reset();
  if (options.arc_deg && facts.views) {
    std::vector<double> angles = even_angles_deg(facts.views->value, *options.arc_deg);
    if (facts.angles_deg && !facts.angles_deg->value.empty()) {
      for (double& angle : angles) angle += facts.angles_deg->value.front();
    }
    state(facts.angles_deg, angles, Provenance::typed);
  }
}

/// Mirrors the angles about the first.
void reverse_direction(ScanFacts& facts) {
  if (!facts.angles_deg || facts.angles_deg->value.empty()) return;
  const double first = facts.angles_deg->value.front();
  for (double& angle : facts.angles_deg->value) angle = 2 * first - angle;
}

void assume_the_rest(ScanFacts& facts, const Scan& scan, const Options& options) {
  assume(facts.beam, Beam::cone);
  assume(facts.axis_offset_px, 0.0);
  assume(facts.tilt_deg, 0.0);
  assume(facts.slant_deg, 0.0);
  if (facts.views) assume(facts.angles_deg, even_angles_deg(facts.views->value, 360));
  if (facts.detector_pixels) {
    const int along_axis = options.rotation_axis == RotationAxis::vertical ? 1 : 0;
    assume(facts.central_row_px, (facts.detector_pixels->value[along_axis] - 1) / 2.0);
  }
  if (scan.flats || scan.late_flats || facts.i0 || options.i0.automatic) {
    assume(facts.input_kind, InputKind::counts);
  } else if (scan.projections) {
    const bool integers = scan.projections->layout().full_scale > 0;
    assume(facts.input_kind, integers ? InputKind::counts : InputKind::line_integrals);
  }
}

}  // namespace

std::string_view provenance_name(Provenance provenance) {
  constexpr std::array names{"read", "typed", "estimated", "assumed"};
  return names.at(static_cast<std::size_t>(provenance));
}

ScanFacts describe(const Scan& scan, const Options& options) {
  ScanFacts facts = scan.facts;
  if (scan.geometry) read_geometry(facts, moved(*scan.geometry, find_axis(*scan.geometry)));
  if (scan.projections) {
    const StackLayout layout = scan.projections->layout();
    state(facts.detector_pixels, {layout.columns, layout.rows}, Provenance::read);
    state(facts.views, layout.views, Provenance::read);
  }
  apply_typed(facts, options);
  assume_the_rest(facts, scan, options);
  if (options.direction == Direction::reversed) reverse_direction(facts);
  return facts;
}

std::vector<std::string_view> missing_options(const ScanFacts& facts) {
  std::vector<std::string_view> missing;
  if (!facts.beam || facts.beam->value == Beam::cone) {
    if (!facts.source_to_axis_mm) missing.emplace_back("source-to-axis");
    if (!facts.source_to_detector_mm) missing.emplace_back("source-to-detector");
  }
  if (!facts.pixel_mm) missing.emplace_back("pixel");
  return missing;
}

std::optional<double> angle_step_deg(const ScanFacts& facts) {
  if (!facts.angles_deg || facts.angles_deg->value.size() < 2) return std::nullopt;
  const std::vector<double>& angles = facts.angles_deg->value;
  double turn = 0;
  for (std::size_t i = 1; i < angles.size(); ++i) {
    turn += std::remainder(angles[i] - angles[i - 1], 360);
  }
  return turn / static_cast<double>(angles.size() - 1);
}

}  // namespace feldspar
