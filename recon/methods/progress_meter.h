#pragma once

#include <mutex>

#include "recon/base/recorder.h"
#include "recon/methods/events.h"

namespace feldspar {

/// Turns work done into events, one at a time, whichever thread reports.
class ProgressMeter {
 public:
  ProgressMeter(const Events& events, Recorder& recorder, double total_work, int slabs);

  /// Work that others have done counts too. What they had done by now says nothing of the speed.
  void count_also(std::function<double()> work_elsewhere);
  void set_slabs(int slabs);

  void advance(Stage stage, int slab, double work);
  void slab_written(const Box& box);
  /// Also enters it in the profile.
  void note(const Note& note);

 private:
  const Events& events_;
  Recorder& recorder_;
  double total_work_;
  int slabs_;
  double began_s_;
  double work_done_ = 0;
  std::function<double()> work_elsewhere_ = [] { return 0.0; };
  double work_before_ = 0;
  double last_profile_s_ = 0;
  std::mutex mutex_;
};

}  // namespace feldspar
