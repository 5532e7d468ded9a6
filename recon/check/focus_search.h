#pragma once

#include "recon/check/focus.h"
#include "recon/check/geometry_doubt.h"

namespace feldspar {

struct FocusFit {
  FocusPose pose;
  /// Standard errors; infinite if nothing fixes the value.
  double offset_error_px = HUGE_VAL, angle_error_deg = HUGE_VAL;
  /// At the finest details: of this pose, and of the job's own.
  double coherence = 0, own_coherence = 0;
  /// The coherence of turning, or rising, the other way than stated, over that of the stated way.
  double reversing_gain = 1, falling_gain = 1;
  /// The factor of a helix's rise that is sharpest, and its coherence over the stated rise's.
  double rise_factor = 1, rise_gain = 1;
  /// From 0 to 1: how far the best offset stands out from the others.
  double prominence = 0;
  double slant_change_deg = 0;  ///< That goes with the change of the lean.
};

inline bool can_focus(const Job& job) {
  return (job.coverage.path == Path::helix || job.coverage.path == Path::laminography) &&
         job.geometry.columns >= 24 && job.geometry.rows >= 8 && job.geometry.views.size() >= 24;
}

FocusFit best_focus(const Job& job, const Survey& survey, int most_columns,
                    const std::stop_token& stop);

/// Asks whether another offset, lean, direction or sense of the rise is clearly sharper.
GeometryCheck check_focus(const Job& job, const Survey& survey, const std::stop_token& stop);

}  // namespace feldspar
