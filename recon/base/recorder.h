#pragma once

#include <functional>
#include <mutex>

#include "recon/base/profile.h"

namespace feldspar {

/// Seconds on a clock that only goes forward.
double now_s();

/// Collects the profile of one run, from any thread.
class Recorder {
 public:
  /// Adds a span from its making to its end.
  class Timing {
   public:
    Timing(Recorder& recorder, Span span);
    Timing(const Timing&) = delete;
    Timing& operator=(const Timing&) = delete;
    ~Timing();

   private:
    Recorder& recorder_;
    Span span_;
  };

  Recorder() = default;
  /// For one of several workers: it records into `whole`, on lanes that end in `lane_suffix`.
  Recorder(Recorder& whole, std::string lane_suffix)
      : began_s_(whole.began_s_), whole_(&whole), lane_suffix_(std::move(lane_suffix)) {}

  double elapsed_s() const { return now_s() - began_s_; }

  [[nodiscard]] Timing time(Span span) { return {*this, std::move(span)}; }
  [[nodiscard]] Timing time(Stage stage) { return time({.stage = stage, .lane = "main"}); }
  void add(Span span);
  void edit(const std::function<void(Profile&)>& change);
  Profile snapshot() const;
  /// For one that serves many short runs: forgets the stages so far.
  void begin_again();

 private:
  double began_s_ = now_s();
  Recorder* whole_ = nullptr;
  std::string lane_suffix_;
  mutable std::mutex mutex_;
  Profile profile_;
};

}  // namespace feldspar
