#include "recon/diagnostics/benchmarks/benchmark.h"

#include <fmt/format.h>

#include <algorithm>

#include "recon/base/error.h"
#include "recon/base/os/system.h"
#include "recon/base/recorder.h"
#include "recon/base/text.h"
#include "recon/catalogue/option_table.h"
#include "recon/engine/reconstructor.h"
#include "recon/scan/memory_source.h"

namespace feldspar {
namespace {

BenchmarkResult benchmark_projection(Reconstructor& reconstructor, const Volume& volume,
                                     const Scan& scan, const Options& options, int runs,
                                     const std::stop_token& stop) {
  std::optional<MemorySource> computed;
  const auto keep = [&](const ProjectedView& view) {
    std::ranges::copy(view.computed, computed->pixels<float>(view.index).begin());
  };
  BenchmarkResult result = repeat_benchmark(runs, [&] {
    computed.emplace(scan.projections->layout());
    return reconstructor.project(volume, scan, options, {.take = keep}, stop);
  });
  const Image exact = read_image(*phantom_source(benchmark_phantom(), *scan.geometry), 0);
  result.error.rms =
      ProjectedView{.computed = computed->pixels<float>(0), .measured = exact.pixels}.residual();
  return result;
}

}  // namespace

double BenchmarkResult::backprojection_gups() const {
  const StageTotal stage = median.total(Stage::backproject);
  return stage.calls == 0 ? 0 : static_cast<double>(stage.work) / stage.busy_s / 1e9;
}

double BenchmarkResult::busiest_resource_s() const {
  const auto busy = [&](Stage stage) { return median.total(stage).busy_s; };
  return std::max({busy(Stage::preprocess) + busy(Stage::ramp) + busy(Stage::backproject) +
                       busy(Stage::project) + busy(Stage::update),
                   busy(Stage::read), busy(Stage::upload), busy(Stage::download),
                   busy(Stage::write)});
}

BenchmarkResult repeat_benchmark(int runs, const std::function<Profile()>& run) {
  BenchmarkResult result{.warm_up_s = run().wall_s};
  std::vector<Profile> profiles;
  for (int i = 0; i < runs; ++i) result.runs_s.push_back(profiles.emplace_back(run()).wall_s);
  std::ranges::sort(profiles, {}, &Profile::wall_s);
  result.median = profiles[profiles.size() / 2];
  return result;
}

BenchmarkResult benchmark_in_memory(const BenchmarkCase& subject, BenchmarkOperation operation,
                                    Options options, int runs, const std::stop_token& stop) {
  const CircularScan& circle = subject.scan;
  const std::int64_t bytes =
      std::int64_t{sizeof(float)} *
      (subject.grid.voxels() + std::ssize(circle.angles_deg) * circle.columns * circle.rows);
  if (bytes > available_host_bytes()) {
    throw machine_error(fmt::format("The {} case needs {} of memory, and {} is free.", subject.name,
                                    bytes_text(bytes), bytes_text(available_host_bytes())),
                        "Choose a smaller case.");
  }
  set_grid(options, subject.grid);
  options.mask = false;
  const Scan scan = benchmark_scan(circle);
  Reconstructor reconstructor;
  MemorySink sink;
  if (operation == BenchmarkOperation::project) {
    return benchmark_projection(reconstructor, benchmark_volume(subject.grid), scan, options, runs,
                                stop);
  }
  const bool one_iteration = operation == BenchmarkOperation::sart;
  if (operation != BenchmarkOperation::fdk) {
    options.method = operation == BenchmarkOperation::three_cgls   ? "cgls"
                     : operation == BenchmarkOperation::three_pwls ? "pwls"
                                                                   : "sart";
    options = with_options(options, {{"iterations", one_iteration ? "2" : "3"}});
  }
  BenchmarkResult result = repeat_benchmark(runs, [&] {
    sink = {};
    reconstructor.forget_scan();
    std::vector<double> ends_s;
    Profile profile = reconstructor.run_checked(
        scan, options, sink, stop,
        {.iteration = [&](const Iteration&) { ends_s.push_back(now_s()); }});
    if (one_iteration) profile.wall_s = ends_s[1] - ends_s[0];
    return profile;
  });
  result.error = benchmark_error(*sink.volume());
  return result;
}

}  // namespace feldspar
