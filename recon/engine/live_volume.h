#pragma once

#include "recon/engine/early_job.h"
#include "recon/io/live_scan.h"
#include "recon/methods/method.h"

namespace feldspar {

/// The volume that is summed while a scan comes in, and what becomes of it.
class LiveVolume {
 public:
  using Say = std::function<void(const Note&)>;

  LiveVolume(LiveScan& live, const Options& options, const std::stop_token& stop, Say say);

  /// Null if nothing can be done before the scan is complete.
  const EarlyJob* job() const { return early_ ? &*early_ : nullptr; }
  /// Returns after the last view, unless nobody has a use for the sum.
  void sum(const RunContext& run);
  /// For the whole scan: a method that hands over the sum if that is its result, or else `asked`.
  Method finish(const Method& asked, const RunContext& run);

 private:
  void give_up(std::string_view reason);

  LiveScan& live_;
  Say say_;
  std::optional<EarlyJob> early_;
  bool given_up_ = false;
  std::shared_ptr<const Volume> volume_;
  double lag_s_ = 0;
};

}  // namespace feldspar
