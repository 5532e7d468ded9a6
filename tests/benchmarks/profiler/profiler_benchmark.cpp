// What watching a run costs: profiler_benchmark [CASE [PAIRS]]. Runs with and without a RunMonitor
// take turns, and the monitored ones include judging the run and storing it in the history.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "recon/base/recorder.h"
#include "recon/diagnostics/benchmarks/benchmark_cases.h"
#include "recon/diagnostics/report/stages.h"
#include "recon/diagnostics/run_monitor.h"
#include "recon/engine/reconstructor.h"

namespace feldspar {
namespace {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void measure(const BenchmarkCase& chosen, int pairs) {
  const Scan scan = benchmark_scan(chosen.scan);
  Options options{.mask = false};
  set_grid(options, chosen.grid);
  Reconstructor reconstructor;
  std::vector<double> plain_s, watched_s, outside_s, sampling_s, accounted;
  const auto run = [&](bool watched) {
    MemorySink sink;
    const double began_s = now_s();
    if (!watched) {
      reconstructor.run(scan, options, sink);
      return plain_s.push_back(now_s() - began_s);
    }
    RunMonitor monitor(scan, options);
    reconstructor.run(scan, options, sink, {}, monitor.watch());
    const RunReport report = monitor.finish();
    watched_s.push_back(now_s() - began_s);
    outside_s.push_back(watched_s.back() - report.profile.wall_s);
    sampling_s.push_back(report.conditions.sampling_s);
    accounted.push_back(1 - wall_shares(report.profile).unaccounted_s / report.profile.wall_s);
  };
  MemorySink warm_up;
  const std::string device = reconstructor.run(scan, options, warm_up).device;
  for (int pair = 0; pair < pairs; ++pair) {
    run(pair % 2 == 0);
    run(pair % 2 != 0);
  }
  fmt::print("{} on {}, medians of {} pairs\n", chosen.name, device, pairs);
  fmt::print("plain    {:.4f} s ({:.4f} to {:.4f})\n", median(plain_s), std::ranges::min(plain_s),
             std::ranges::max(plain_s));
  fmt::print("watched  {:.4f} s ({:.4f} to {:.4f}): {:+.2f}%\n", median(watched_s),
             std::ranges::min(watched_s), std::ranges::max(watched_s),
             100 * (median(watched_s) / median(plain_s) - 1));
  fmt::print("before and after the run {:.2f} ms; sampling, on its own thread, {:.2f} ms\n",
             1e3 * median(outside_s), 1e3 * median(sampling_s));
  fmt::print("the timeline accounts for {:.1f}% of the wall time\n", 100 * median(accounted));
}

}  // namespace
}  // namespace feldspar

int main(int count, char** arguments) {
  try {
    feldspar::measure(feldspar::benchmark_case(count > 1 ? arguments[1] : "small"),
                      count > 2 ? std::max(1, std::stoi(arguments[2])) : 9);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
