#include "ui/kit/worker.h"

#include <latch>
#include <thread>

#include "tests/ui/jobs/job_test.h"

namespace feldspar::testing {
namespace {

class WorkerTest : public JobTest {
 protected:
  /// Starts a task that gives 1 once `release` is counted down, and returns when it has begun.
  void start_held_task() {
    worker.start(
        [this](const std::stop_token&) {
          begun.count_down();
          release.wait();
          return 1;
        },
        record());
    begun.wait();
  }
  std::function<void(int)> record() {
    return [this](int value) { reported.push_back(value); };
  }
  static auto gives(int value) {
    return [value](const std::stop_token&) { return value; };
  }
  bool finish() {
    release.count_down();
    return wait_until([this] { return !worker.busy(); });
  }

  std::latch begun{1};
  std::latch release{1};
  std::vector<int> reported;
  Worker worker;
};

TEST_F(WorkerTest, DropsTheResultsOfSupersededTasks) {
  start_held_task();
  worker.start(gives(2), record());
  worker.start(gives(3), record());
  ASSERT_TRUE(finish());
  EXPECT_EQ(reported, std::vector{3});
}

TEST_F(WorkerTest, LetsARunningTaskFinishButKeepsOnlyTheLatestWaiting) {
  start_held_task();
  worker.start_next(gives(2), record());
  worker.start_next(gives(3), record());
  ASSERT_TRUE(finish());
  EXPECT_EQ(reported, (std::vector{1, 3}));
}

TEST_F(WorkerTest, ReportsCauseAndRemedyOnTheOwnersThread) {
  Failure failure;
  std::thread::id reported_on;
  worker.start([](const std::stop_token&) -> int { throw output_error("Full.", "Make room."); },
               record(),
               [&](const Failure& what) {
                 failure = what;
                 reported_on = std::this_thread::get_id();
               });
  ASSERT_TRUE(finish());
  EXPECT_EQ(failure, (Failure{"Full.", "Make room.", false, ErrorKind::output}));
  EXPECT_EQ(reported_on, std::this_thread::get_id());
}

TEST_F(WorkerTest, DestroyingItStopsTheTask) {
  bool stopped = false;
  {
    Worker passing;
    passing.start(
        [&](const std::stop_token& stop) {
          begun.count_down();
          while (!stop.stop_requested()) std::this_thread::yield();
          stopped = true;
          return 1;
        },
        record());
    begun.wait();
  }
  QCoreApplication::processEvents();
  EXPECT_TRUE(stopped);
  EXPECT_TRUE(reported.empty());
}

}  // namespace
}  // namespace feldspar::testing
