#include "recon/methods/progress_meter.h"

#include <algorithm>

namespace feldspar {

ProgressMeter::ProgressMeter(const Events& events, Recorder& recorder, double total_work, int slabs)
    : events_(events),
      recorder_(recorder),
      total_work_(total_work),
      slabs_(slabs),
      began_s_(recorder.elapsed_s()) {}

void ProgressMeter::count_also(std::function<double()> work_elsewhere) {
  work_elsewhere_ = std::move(work_elsewhere);
  work_before_ = work_elsewhere_();
}

void ProgressMeter::set_slabs(int slabs) {
  const std::scoped_lock lock(mutex_);
  slabs_ = slabs;
}

void ProgressMeter::note(const Note& note) {
  const std::scoped_lock lock(mutex_);
  recorder_.edit([&](Profile& profile) { profile.notes.push_back(note); });
  if (events_.note) events_.note(note);
}

void ProgressMeter::advance(Stage stage, int slab, double work) {
  const std::scoped_lock lock(mutex_);
  work_done_ += work;
  const double now = recorder_.elapsed_s();
  // A slab that is started over has been counted in part.
  const double done = std::min(total_work_, work_done_ + work_elsewhere_());
  Progress progress{.stage = stage,
                    .fraction = done / total_work_,
                    .slab = std::min(slab, slabs_ - 1),
                    .slabs = slabs_};
  constexpr double settling_s = 0.3;
  if (now - began_s_ > settling_s && done > work_before_) {
    progress.seconds_left = (now - began_s_) * (total_work_ - done) / (done - work_before_);
  }
  if (events_.progress) events_.progress(progress);

  constexpr double profile_interval_s = 0.25;
  if (events_.profile && now - last_profile_s_ > profile_interval_s) {
    last_profile_s_ = now;
    events_.profile(recorder_.snapshot());
  }
}

void ProgressMeter::slab_written(const Box& box) {
  const std::scoped_lock lock(mutex_);
  if (events_.slab_written) events_.slab_written(box);
}

}  // namespace feldspar
