#pragma once

#include "recon/base/profile.h"
#include "recon/cluster/team.h"
#include "recon/engine/pixel_census.h"
#include "recon/io/writers/output_options.h"
#include "recon/scan/scan.h"
#include "recon/volume/volume_sink.h"

namespace feldspar {

/// The sink of rank 0. It owns the output and its journal, and deals slices to all ranks alike.
class LeaderSink : public VolumeSink {
 public:
  /// Call it as the run returns. Adds the followers' lanes, totals and notes to the leader's.
  virtual void merge_into(Profile& profile, PixelCounts pixels) const = 0;
};

/// As open_volume_sink(). The run must use the team's stop token.
std::unique_ptr<LeaderSink> open_leader_sink(Team& team, const std::filesystem::path& path,
                                             const OutputOptions& options);

/// The whole run of a rank other than 0: it reconstructs the slices that it is dealt into the
/// leader's partial file, and then sends its profile.
void follow(Team& team, const Scan& scan, const Options& options, const std::filesystem::path& path,
            const OutputOptions& output);

}  // namespace feldspar
