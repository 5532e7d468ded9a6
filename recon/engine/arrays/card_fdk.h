#pragma once

#include "recon/engine/backends.h"
#include "recon/methods/events.h"

namespace feldspar {

/// FDK of line integrals that are on a card into a volume there, with nothing passing through the
/// host. It is made once for a geometry and options, and then costs little more than its kernels.
class CardFdk {
 public:
  /// Null if the job needs the host: for another method, a correction, an estimate or a resampling.
  static std::unique_ptr<CardFdk> plan(const Scan& scan, const Options& options);

  void run(const ArrayView& views, const ArrayView& volume, const std::stop_token& stop,
           const Events& events);
  /// Of the last run.
  Profile profile() const;

 private:
  explicit CardFdk(const Job& job) : setup_(job, {}) {}

  FdkSetup setup_;
  Plan plan_;
  double wall_s_ = 0;
  Recorder recorder_;
  Backends backends_{std::nullopt};
  std::unique_ptr<ResidentFdk> pass_;
};

}  // namespace feldspar
