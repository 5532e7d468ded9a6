#pragma once

#include <stop_token>

#include "recon/preprocess/job.h"

namespace feldspar {

/// What is kept of one image's stored values.
struct Glimpse {
  int view = 0;
  /// Means of blocks, up to 512 across and 8 down.
  Image bands;
  std::vector<float> column_means, row_means;
  double saturated_share = 0;
};

/// What whole images tell about a scan's intensities; independent of its geometry.
struct Survey {
  Image flat;  ///< The mean of the flat fields; empty if there are none.
  Image late_flat;
  Image dark;
  /// From a few views spread over the scan.
  double air_level = 0;
  double lowest = 0, highest = 0;
  /// The middle value along the left and right edges, which are air in most scans.
  double edge_level = 0;
  /// The same for each edge alone.
  std::array<double, 2> side_levels{};
  bool last_view_repeats_first = false;

  /// About a dozen views, the first two and the last two among them.
  std::vector<Glimpse> glimpses;
  Glimpse flat_glimpse, dark_glimpse;
  /// The bands of each image that went into those means.
  std::vector<Image> flat_bands, dark_bands;
};

Survey survey_scan(const Job& job, const std::stop_token& stop = {});

/// Fills in what `job` leaves to be estimated from intensities, and warns of what looks wrong.
Job with_estimates(const Scan& scan, const Job& job, const Survey& survey);

/// One view as the ramp filter gets it, before FDK's weights. `job` comes from
/// Reconstructor::prepare().
Image line_integrals(const Job& job, const Survey& survey, int view);

}  // namespace feldspar
