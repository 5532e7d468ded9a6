// Several workers on one queue.

#include <numeric>
#include <random>
#include <thread>

#include "recon/base/gpu_errors.h"
#include "recon/cpu/cpu_backend.h"
#include "recon/cuda/device/card_choice.h"
#include "recon/methods/fbp/fdk_run.h"
#include "recon/methods/iterative/operators.h"
#include "recon/volume/slice_queue.h"
#include "tests/engine/on_backend.h"

namespace feldspar::testing {
namespace {

const Grid column = centred_grid({48, 48, 256}, {4, 4, 0.75});

Scan tiny_scan() {
  return simulated_scan(demo_phantom(100), circular_geometry(test_circle(48, 30)));
}

/// The CPU, with `before_slab` called before each slab.
class WatchedBackend final : public Backend {
 public:
  explicit WatchedBackend(std::function<void(const Slab&)> before_slab)
      : before_slab_(std::move(before_slab)) {}

  std::string name() const override { return cpu_->name(); }
  std::string device() const override { return cpu_->device(); }
  Capacity capacity(const Options& options) const override {
    Capacity capacity = cpu_->capacity(options);
    capacity.host_bytes = 1 << 30;
    return capacity;
  }
  std::unique_ptr<FdkPass> start_fdk(const PassContext& context) override {
    return std::make_unique<Pass>(cpu_->start_fdk(context), before_slab_);
  }
  std::unique_ptr<Operators> start_operators(Recorder& recorder,
                                             const std::stop_token& stop) override {
    return cpu_->start_operators(recorder, stop);
  }

 private:
  struct Pass final : FdkPass {
    Pass(std::unique_ptr<FdkPass> pass, std::function<void(const Slab&)> before)
        : inner(std::move(pass)), before_slab(std::move(before)) {}
    std::string why_exact() const override { return {}; }
    void begin_slab(const Slab& slab) override {
      before_slab(slab);
      inner->begin_slab(slab);
    }
    std::span<std::byte> staging() override { return inner->staging(); }
    void upload(ViewRange staged) override { inner->upload(staged); }
    void backproject(ViewRange batch) override { inner->backproject(batch); }
    std::function<void(const SliceConsumer&)> finish_slab() override {
      return inner->finish_slab();
    }

    std::unique_ptr<FdkPass> inner;
    std::function<void(const Slab&)> before_slab;
  };

  std::unique_ptr<Backend> cpu_ = make_cpu_backend();
  std::function<void(const Slab&)> before_slab_;
};

Result run_together(Backend& first, const Processor& second) {
  const Job job = Reconstructor().prepare(tiny_scan(), on_grid(column, BackendChoice::cpu));
  Recorder recorder;
  MemorySink sink;
  run_fdk({job, survey_scan(job), first, first.capacity({}), recorder, {}, {}, {&second, 1}}, sink);
  return {std::move(*sink.volume()), recorder.snapshot()};
}

TEST(SliceSets, AgreeWithAListOfFlags) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases every time.
  const auto below = [&](int end) { return static_cast<std::int64_t>(random() % end); };
  SliceSet set;
  std::vector<int> flags(80);
  for (int round = 0; round < 2000; ++round) {
    SliceRange range{below(60), below(20)};
    const std::int64_t action = below(3);
    if (action == 0) set.add(range);
    if (action == 1) set.remove(range);
    if (action == 2) {
      range = set.take(7).value_or(SliceRange{std::ssize(flags), 0});
      ASSERT_EQ(range.first, std::ranges::find(flags, 1) - flags.begin());
      ASSERT_LE(range.first % 7 + range.count, 7);
    }
    std::fill_n(flags.begin() + range.first, range.count, action == 0 ? 1 : 0);
    std::vector<int> listed(80);
    for (const SliceRange& part : set.ranges()) std::fill_n(&listed[part.first], part.count, 1);
    ASSERT_EQ(listed, flags);
    ASSERT_EQ(set.count(), std::reduce(flags.begin(), flags.end()));
  }
}

TEST(Workers, AQuickOneTakesWhatASlowOneLeavesWhateverTheirMemory) {
  std::atomic<std::int64_t> slow_slices = 0;
  std::atomic<std::int64_t> quick_slices = 0;
  // The slow one is held at its first slab until the other has taken all the rest.
  WatchedBackend quick([&](const Slab& slab) {
    slow_slices.wait(0);
    quick_slices += slab.slices;
  });
  WatchedBackend slow([&](const Slab& slab) {
    slow_slices += slab.slices;
    slow_slices.notify_all();
    while (quick_slices + slow_slices < 256) std::this_thread::yield();
  });
  Capacity little = slow.capacity({});
  little.host_bytes = 150'000;
  const Result shared = run_together(quick, {slow, little});

  EXPECT_LT(slow_slices, 16);
  EXPECT_EQ(quick_slices + slow_slices, 256);
  const Volume alone = reconstruct(tiny_scan(), on_grid(column, BackendChoice::cpu)).volume;
  EXPECT_LT(largest_difference(shared.volume, alone), 1e-4 * peak(alone));
  for (const char* lane : {"main #1", "main #2", "writer #1", "writer #2"}) {
    EXPECT_GT(std::ranges::count(shared.profile.spans, lane, &Span::lane), 0) << lane;
  }
}

TEST(Workers, TheFaultOfOneIsWhatTheRunEndsWith) {
  std::atomic<bool> failed = false;
  WatchedBackend sound([&](const Slab&) { failed.wait(false); });
  WatchedBackend faulty([&](const Slab&) {
    failed = true;
    failed.notify_all();
    throw GpuLost(machine_error("The card fell off the bus.", "Restart."));
  });
  EXPECT_THROW(run_together(sound, {faulty, faulty.capacity({})}), GpuLost);
}

TEST(Workers, TwoOnOneCardGiveTheSameVolumeAsOne) {
  SKIP_WITHOUT_GPU();
  Options options = on_grid(column, BackendChoice::cuda);
  const Volume alone = reconstruct(tiny_scan(), options).volume;
  options.devices = "0,0";
  const Result shared = reconstruct(tiny_scan(), options);
  EXPECT_LT(largest_difference(shared.volume, alone), 1e-4 * peak(alone));
  EXPECT_EQ(shared.profile.total(Stage::download).bytes, 4 * column.voxels());
  EXPECT_GE(shared.profile.workload.slabs, 8);
}

TEST(Cards, AreChosenAsUsersNameThem) {
  const CudaStatus status{
      .devices = {{.index = 0,
                   .name = "Small",
                   .multiprocessors = 8,
                   .clock_mhz = 1500,
                   .code = KernelCode::jit},
                  {.index = 1, .name = "Ancient", .multiprocessors = 99, .clock_mhz = 1500},
                  {.index = 2,
                   .name = "Large",
                   .multiprocessors = 80,
                   .clock_mhz = 1500,
                   .code = KernelCode::native}}};
  const auto chosen = [&](std::string_view devices) {
    std::string names;
    for (const CudaDevice& card : chosen_cards(devices, status)) names += card.name + ' ';
    return names;
  };
  EXPECT_EQ(chosen(""), "Large ");
  EXPECT_EQ(chosen(" All"), "Small Large ");
  for (const char* text : {"2,0,2", "2 0 2", "2; 0; 2"})
    EXPECT_EQ(chosen(text), "Large Small Large ");
  for (const char* text : {"1", "3", "-1", "0.5", "first"}) {
    EXPECT_EQ(error_of([&] { chosen(text); }).kind(), ErrorKind::input) << text;
  }
  EXPECT_EQ(error_of([&] { chosen("1"); }).remedy(),
            "Choose --devices among 0 (Small), 2 (Large).");
}

TEST(Cards, AreRankedByTheirClockToo) {
  const CudaStatus status{.devices = {{.name = "RTX 2080 Ti",
                                       .multiprocessors = 68,
                                       .clock_mhz = 1545,
                                       .code = KernelCode::native},
                                      {.name = "RTX 4070 Ti",
                                       .multiprocessors = 60,
                                       .clock_mhz = 2610,
                                       .code = KernelCode::native}}};
  EXPECT_EQ(status.chosen_device()->name, "RTX 4070 Ti");
}

}  // namespace
}  // namespace feldspar::testing
