#pragma once

#include <map>

#include "recon/base/os/file.h"

namespace feldspar {

/// Tells when a scan that is being written has come to rest.
class Arrivals {
 public:
  explicit Arrivals(double settle_s) : settle_s_(settle_s) {}

  /// True once for each stamp that has stood for the settling time. The files' own times are not
  /// trusted, as a copy keeps them and a share has its own clock.
  bool is_ripe(const fs::path& scan, const std::string& stamp, double now_s) {
    Seen& seen = seen_[scan];
    if (seen.stamp != stamp) seen = {stamp, now_s};
    if (seen.taken || now_s - seen.since_s < settle_s_) return false;
    return seen.taken = true;
  }

 private:
  struct Seen {
    std::string stamp;
    double since_s = 0;
    bool taken = false;
  };

  double settle_s_;
  std::map<fs::path, Seen> seen_;
};

}  // namespace feldspar
