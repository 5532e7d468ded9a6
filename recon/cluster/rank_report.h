#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>

#include "recon/base/profile.h"
#include "recon/engine/pixel_census.h"

namespace feldspar {

/// What a follower tells the leader at the end.
struct RankReport {
  Profile profile;
  PixelCounts pixels;
  double began_s = 0;  ///< By the leader's now_s().
};

/// Clocks are tied by the moment of arrival, so send it at once, and read it at once.
nlohmann::json rank_report(const Profile& profile, const PixelCounts& pixels);
RankReport read_rank_report(const nlohmann::json& message);

/// `profile` and `pixels` are those of the leader, whose run has only just ended.
void merge_reports(Profile& profile, PixelCounts pixels,
                   const std::map<int, RankReport>& followers);

}  // namespace feldspar
