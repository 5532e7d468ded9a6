#pragma once

#include <functional>
#include <stop_token>

#include "recon/base/os/file.h"
#include "recon/scan/scan.h"

namespace feldspar {

struct Liveness {
  int views = 0;  ///< That the scan will have.
  /// It has stalled if no view comes for so long.
  double patience_s = 120;
};

/// A scan that the scanner is still writing. Every wait throws if it stalls or is stopped.
class LiveScan {
 public:
  /// Waits until the scan can be opened.
  LiveScan(fs::path path, Options options, Liveness liveness, std::stop_token stop);

  /// With all its views to come. One that has not come reads as the newest that has.
  const Scan& scan() const { return scan_; }
  /// False if its views are no image files of their own, so that only whole() can read them.
  bool comes_by_views() const { return series_ != nullptr; }
  /// Until so many views are completely written.
  void wait_for(int views);
  /// Since the newest of those was.
  double age_s() const;

  /// Waits until the scan is complete and at rest, and opens it as any other.
  const Scan& whole();
  /// Whether the views that were waited for are those of whole(), and have not changed since.
  bool was_read_right();

 private:
  class Series;
  struct Arrival {
    fs::path file;
    std::string stamp;
  };

  void wait_until(const std::function<bool()>& holds, double interval_s);
  bool opens_with(int views);
  void list_views();
  bool take_next();

  fs::path path_;
  Options options_;
  Liveness liveness_;
  std::stop_token stop_;
  Scan scan_;
  std::optional<Scan> whole_;
  std::shared_ptr<Series> series_;
  std::vector<fs::path> listed_;
  std::vector<Arrival> arrivals_;
  bool ends_blank_ = false;  ///< The newest view's last row is all zeros.
  /// What is seen of the next view or of the scan, and since when.
  std::string sign_;
  double sign_s_ = 0, missed_s_ = 0, arrived_s_ = 0;
  int views_seen_ = 0;
  std::string obstacle_;
};

}  // namespace feldspar
