#pragma once

#include <feldspar/feldspar.h>
#include <nanobind/nanobind.h>

#include <atomic>
#include <future>
#include <mutex>
#include <thread>

namespace feldspar::python {

namespace nb = nanobind;

/// Carries what a run's threads report to the thread that may call Python.
class Reports {
 public:
  void set(const Progress& progress) {
    const std::scoped_lock lock(mutex_);
    progress_ = progress;
  }
  void add(const Note& note) {
    const std::scoped_lock lock(mutex_);
    notes_.push_back(note);
  }

  std::optional<Progress> take_progress() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(progress_, std::nullopt);
  }
  std::vector<Note> take_notes() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(notes_, {});
  }

 private:
  std::mutex mutex_;
  std::optional<Progress> progress_;
  std::vector<Note> notes_;
};

/// Counts the calls that are under way. Python ends a daemon thread that wants the lock while it
/// exits by unwinding its stack, which aborts here. So such a thread stops its work and sleeps.
class Calls {
 public:
  Calls() { ++under_way; }
  Calls(const Calls&) = delete;
  Calls& operator=(const Calls&) = delete;
  ~Calls() { --under_way; }

  static void end_all() {
    exiting = std::this_thread::get_id();
    const nb::gil_scoped_release unlocked;
    while (under_way > 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }

  static bool must_end() {
    return exiting != std::thread::id() && exiting != std::this_thread::get_id();
  }

  /// Without the interpreter's lock.
  [[noreturn]] static void sleep() {
    --under_way;
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }

  /// A child of fork() has none of its parent's other threads.
  static void forget() { under_way = 0; }

 private:
  static inline std::atomic<int> under_way = 0;
  static inline std::atomic<std::thread::id> exiting;
};

/// Runs `work(stop)` without the interpreter's lock, and meanwhile minds Ctrl-C and calls `show`.
/// A thread of its own also keeps CUDA's current device, which PyTorch relies on, as it was.
template <typename Work>
auto watched(const Work& work, Reports* reports = nullptr, nb::handle show = nb::none()) {
  const Calls counted;
  if (Calls::must_end()) {
    const nb::gil_scoped_release unlocked;
    Calls::sleep();
  }
  const std::stop_source stop;
  auto running = std::async(std::launch::async, [&] { return work(stop.get_token()); });
  const auto is_done = [&] {
    const nb::gil_scoped_release unlocked;
    const auto status = running.wait_for(std::chrono::milliseconds(100));
    if (!Calls::must_end()) return status == std::future_status::ready;
    stop.request_stop();
    running.wait();
    Calls::sleep();
  };
  try {
    while (!is_done()) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (reports == nullptr || show.is_none()) continue;
      if (const std::optional<Progress> progress = reports->take_progress())
        show(progress->fraction, progress->seconds_left);
    }
  } catch (...) {
    stop.request_stop();
    const nb::gil_scoped_release unlocked;
    running.wait();
    throw;
  }
  return running.get();
}

/// Freeing what is on a card makes that card the thread's current one.
struct FreeElsewhere {
  template <typename Object>
  void operator()(Object* object) const {
    std::thread([object] { delete object; }).join();
  }
};

}  // namespace feldspar::python
