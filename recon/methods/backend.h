#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <stop_token>
#include <string>

#include "recon/base/recorder.h"
#include "recon/methods/array_view.h"
#include "recon/methods/fbp/fdk_setup.h"
#include "recon/methods/fbp/view_sequence.h"

namespace feldspar {

/// Calls `visit` with consecutive parts of `whole`, each of `size` views or the rest.
inline void in_parts(ViewRange whole, int size, const std::function<void(ViewRange)>& visit) {
  for (int first = whole.first; first < whole.end(); first += size) {
    visit({first, std::min(size, whole.end() - first)});
  }
}

/// Takes whole slices, the first of them counted within its slab, and may change them.
using SliceConsumer = std::function<void(std::int64_t first_slice, std::span<float> slices)>;

/// One FDK reconstruction on one device. Calls may return before their work is done.
class FdkPass {
 public:
  virtual ~FdkPass() = default;

  /// Why Precision::fast, if asked for, has no effect; empty if it has one.
  virtual std::string why_exact() const = 0;
  /// The ranges below count places in it.
  virtual ViewSequence sequence() const { return {}; }

  virtual void begin_slab(const Slab& slab) = 0;
  /// Room for the slab's rows of Plan::staging_views views, as stored.
  virtual std::span<std::byte> staging() = 0;
  /// Adds the staged views to the batch.
  virtual void upload(ViewRange staged) = 0;
  /// Filters the batch, adds it to the slab, and starts a new batch.
  virtual void backproject(ViewRange batch) = 0;
  /// Returns the way to fetch the slab. With separate device memory that may go on in another
  /// thread until the next slab is finished; otherwise it must end before the next begins. More
  /// batches may follow a fetch that has changed nothing.
  virtual std::function<void(const SliceConsumer&)> finish_slab() = 0;
};

/// FDK from and into arrays on a card, any number of times.
class ResidentFdk {
 public:
  virtual ~ResidentFdk() = default;

  /// Returns when `volume`, which is dense, is whole. `done` hears how many views have been summed.
  virtual void run(const ArrayView& views, const ArrayView& volume,
                   const std::function<void(int views)>& done) = 0;
};

/// What outlives a pass and is borrowed by it.
struct PassContext {
  const FdkSetup& setup;
  const Plan& plan;
  Recorder& recorder;
  std::stop_token stop;
  /// They are still arriving, and so must be taken in their own order.
  bool live_views = false;
};

class Operators;

/// The seam between the CPU and CUDA. It keeps what is slow to make from one run to the next.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::string name() const = 0;
  virtual std::string device() const = 0;
  /// As in ArrayView.
  virtual int card() const { return -1; }
  /// host_bytes is left to the caller.
  virtual Capacity capacity(const Options& options) const = 0;
  /// Makes what is slow to make for a pass of this plan. start_fdk() does so if nobody has.
  virtual void warm_up(const Plan& /*plan*/, Recorder& /*recorder*/) {}
  virtual std::unique_ptr<FdkPass> start_fdk(const PassContext& context) = 0;
  /// For a plan of one slab, and FieldMask::kept() of every row or of none. Null without a card.
  virtual std::unique_ptr<ResidentFdk> start_resident_fdk(
      const PassContext& /*context*/, std::span<const std::array<int, 2>> /*kept*/) {
    return nullptr;
  }
  /// They borrow their arguments. A back end has one pass or one set of operators at a time.
  virtual std::unique_ptr<Operators> start_operators(Recorder& recorder,
                                                     const std::stop_token& stop) = 0;
};

}  // namespace feldspar
