#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "recon/scan/scan.h"

namespace feldspar {

/// Below this, an estimate is called doubtful and does not replace a value from the scan's files.
inline constexpr double least_trusted_confidence = 0.5;

/// What the projections say about a scan's alignment, in the terms of its options.
struct Alignment {
  double axis_offset_px = 0;
  double tilt_deg = 0;  ///< As the scan's files give it, if the projections cannot tell.
  /// From 0 to 1: how well, how uniquely and how precisely opposite rays agree at this offset.
  double confidence = 0;
  /// Standard errors; empty for what the projections cannot tell.
  std::optional<double> offset_error_px;
  std::optional<double> tilt_error_deg;
  /// The scan turns against its angles or arc. Only ever set with a trusted confidence.
  bool reversed = false;
  double direction_confidence = 0;
  /// If it was asked for, or nobody gave angles and they are no full turn. Signed.
  std::optional<double> arc_deg;
  /// Only set with that, where the cone's angle is clearly not the stated one. It is not applied.
  std::optional<double> source_to_detector_mm;
  /// Only set where nobody stated one, and it is clearly not the middle. The offset is that of this
  /// row.
  std::optional<double> central_row_px;
  /// Laminography's, if the projections can tell.
  std::optional<double> axis_lean_deg;
  /// Only set with that, for a detector that lies flat.
  std::optional<double> slant_deg;
  /// Only set where a helix rises the other way than stated.
  std::optional<double> helix_rise_mm;
  /// As in Options; empty for one circle.
  std::vector<double> circle_offsets_px;
  /// Why the confidence is low and what to do about it; empty if it is not.
  std::string doubt;
  /// How the best offset moves if the tilt is held at another value.
  double offset_px_per_deg = 0;

  bool trusted() const { return confidence >= least_trusted_confidence; }
  bool direction_known() const { return direction_confidence >= least_trusted_confidence; }
  double offset_at_tilt(double other_tilt_deg) const;
};

/// The options that an alignment depends on; the rest are at their defaults.
Options alignment_options(const Options& options);

/// Compares the rays that the scan measured twice, from opposite sides, or of a helix or a plate
/// the details that its views share. Reconstructs nothing, and ignores the offset, tilt and
/// direction in `options`.
Alignment estimate_alignment(const Scan& scan, const Options& options,
                             const std::stop_token& stop = {});

/// `options` with all that the alignment could tell, as numbers. A typed arc takes the
/// direction as its sign.
Options aligned(Options options, const Alignment& alignment);

/// What the user should hear of an arc that was asked for, and of the cone's angle.
Notes arc_notes(const Options& options, const Alignment& alignment);

/// Such as "Axis offset 3.21 px, tilt 0.41°, direction as given."
std::string alignment_text(const Alignment& alignment);

}  // namespace feldspar
