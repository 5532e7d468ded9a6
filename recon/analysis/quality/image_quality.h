#pragma once

#include "recon/analysis/quality/measurement.h"
#include "recon/analysis/quality/metrics.h"
#include "recon/analysis/quality/mtf.h"
#include "recon/base/note.h"
#include "recon/geometry/geometry.h"

namespace feldspar {

/// What one axial slice tells about a scanner and its settings; docs/quality.md has the methods.
struct ImageQuality {
  double height_mm = 0;
  Vec3 slice_centre;  ///< The circle's, or else the slice's own.
  std::optional<Circle> circle;
  /// The circles whose means are compared, the central one first.
  std::vector<Measurement> regions;
  MetricValues values;
  EdgeAnalysis edge;
  Curve radial;  ///< Mean against mm from the circle's centre.
  Curve rings;   ///< Percent of the mean against mm from the rotation axis.
  Notes notes;   ///< Why something was not measured, or is in doubt.
};

/// Measures the slice nearest `height_mm` along the rotation axis, or the middle one. Regions among
/// `marked` that have a role take the cylinder's place in mean, noise, SNR and CNR.
ImageQuality measure_quality(const VolumeSource& volume, Frame frame,
                             std::optional<double> height_mm = {},
                             std::span<const Measurement> marked = {});

}  // namespace feldspar
