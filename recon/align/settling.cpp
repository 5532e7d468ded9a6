#include "recon/align/settling.h"

#include <fmt/ranges.h>

namespace feldspar {
namespace {

// Above this, even a doubtful estimate is a better bet than the middle of the detector.
constexpr double least_useful_confidence = 0.1;

template <typename T>
bool is_guess(const Fact<T>& fact) {
  return fact && fact->from == Provenance::assumed;
}

bool is_open(const Estimable& option, const Fact<double>& read) {
  return option.automatic || (!option.value && is_guess(read));
}

}  // namespace

Unknowns::Unknowns(const Scan& scan, const Options& options)
    : options_(options),
      offset_in_files_(scan.geometry || scan.facts.axis_offset_px),
      offset_(is_open(options.axis_offset_px, scan.facts.axis_offset_px)),
      tilt_(is_open(options.tilt_deg, scan.facts.tilt_deg)) {
  const bool no_angles = !scan.geometry && !scan.facts.angles_deg;
  const bool unverified = is_guess(scan.facts.angles_deg) || (no_angles && offset_);
  direction_ = options.direction == Direction::automatic ||
               (unverified && !options.direction && !options.arc_deg);
  rise_ = is_guess(scan.facts.helix_rise_mm) && !options.helix_rise_mm;
  if (any()) stated_ = describe(scan, options);
}

bool Unknowns::takes_offset(const Alignment& alignment) const {
  return offset_ && alignment.confidence >=
                        (offset_in_files_ ? least_trusted_confidence : least_useful_confidence);
}

Options Unknowns::settled(const Alignment& alignment) const {
  Options options = options_;
  const double tilt_deg =
      tilt_ && alignment.tilt_error_deg ? alignment.tilt_deg : stated_.tilt_deg->value;
  if (tilt_) options.tilt_deg = {.value = tilt_deg};
  if (offset_) {
    options.axis_offset_px = {.value = takes_offset(alignment) ? alignment.offset_at_tilt(tilt_deg)
                                                               : stated_.axis_offset_px->value};
  }
  if (takes_offset(alignment) && alignment.central_row_px)
    options.central_row_px = alignment.central_row_px;
  if (direction_) options.direction = alignment.reversed ? Direction::reversed : Direction::given;
  options.estimates_arc = false;
  if (alignment.arc_deg) {
    options.arc_deg = alignment.arc_deg;
    options.direction = Direction::given;
  }
  if (rise_) options.helix_rise_mm = alignment.helix_rise_mm.value_or(stated_.helix_rise_mm->value);
  if (takes_offset(alignment) && options.circle_offsets_px.empty())
    options.circle_offsets_px = alignment.circle_offsets_px;
  return options;
}

void Unknowns::record(const Alignment& alignment, Job& job) const {
  std::vector<std::string> found;
  std::vector<std::string> kept;
  const auto note = [&](auto& fact, const auto& stated, bool estimated, std::string text) {
    fact->from = estimated ? Provenance::estimated : stated->from;
    (estimated ? found : kept).push_back(std::move(text));
  };
  ScanFacts& facts = job.facts;
  if (offset_) {
    note(facts.axis_offset_px, stated_.axis_offset_px, takes_offset(alignment),
         fmt::format("axis offset {:.2f} px", facts.axis_offset_px->value));
  }
  if (tilt_) {
    note(facts.tilt_deg, stated_.tilt_deg, alignment.tilt_error_deg.has_value(),
         fmt::format("tilt {:.2f}°", facts.tilt_deg->value));
  }
  if (takes_offset(alignment) && alignment.central_row_px) {
    note(facts.central_row_px, stated_.central_row_px, true,
         fmt::format("central row {:g}", *alignment.central_row_px));
  }
  if (alignment.arc_deg) {
    note(facts.angles_deg, stated_.angles_deg, true,
         fmt::format("an arc of {:g}°", *alignment.arc_deg));
  } else if (direction_) {
    note(facts.angles_deg, stated_.angles_deg, alignment.direction_known(),
         alignment.reversed ? "direction reversed" : "direction as given");
  }
  if (rise_) {
    note(facts.helix_rise_mm, stated_.helix_rise_mm, alignment.trusted(),
         fmt::format("a rise of {:g} mm", facts.helix_rise_mm->value));
  }
  if (!found.empty()) {
    job.notes.push_back({Severity::info, "aligned",
                         fmt::format("Estimated from the projections, with confidence {:.2f}: {}.",
                                     alignment.confidence, fmt::join(found, ", "))});
  }
  if (!kept.empty()) {
    job.notes.push_back(
        {Severity::warning, "alignment-unverified",
         fmt::format("The projections cannot confirm or improve: {}.", fmt::join(kept, ", "))});
  }
  if (!alignment.trusted()) {
    job.notes.push_back({Severity::warning, "alignment-doubt",
                         "The alignment has low confidence. " + alignment.doubt});
  }
  std::ranges::copy(arc_notes(options_, alignment), std::back_inserter(job.notes));
  warn_of_conflicts(alignment, job);
}

/// What was typed or read stands, but the user should hear that the projections say otherwise.
void Unknowns::warn_of_conflicts(const Alignment& alignment, Job& job) const {
  if (!direction_ && !alignment.arc_deg && alignment.direction_known() &&
      alignment.reversed != (options_.direction == Direction::reversed)) {
    job.notes.push_back(
        {Severity::warning, "direction-doubt",
         "The projections show the scan turning the other way. Set --direction auto."});
  }
  const double error_deg = std::abs(alignment.tilt_deg - stated_.tilt_deg->value);
  const double error_px = radians(error_deg) * job.geometry.rows / 2;
  if (!tilt_ && alignment.tilt_error_deg && error_deg > 3 * *alignment.tilt_error_deg &&
      error_px > 0.5) {
    job.notes.push_back(
        {Severity::warning, "tilt-doubt",
         fmt::format("The projections show a tilt of {:.2f}°, which blurs the top and "
                     "bottom slices. Set --tilt auto.",
                     alignment.tilt_deg)});
  }
}

}  // namespace feldspar
