// The time from a change of a setting to its preview, and from Cancel to the end of a run, through
// the window's job layer. Needs no display.
// Usage: preview_benchmark [PIXELS VIEWS TARGET_MS]

#include <fmt/format.h>

#include <QCoreApplication>
#include <algorithm>

#include "recon/base/recorder.h"
#include "recon/catalogue/option_table.h"
#include "tests/benchmarks/window/ball_scan.h"
#include "ui/session/jobs/previewer.h"
#include "ui/session/jobs/runner.h"

namespace feldspar {
namespace {

constexpr int repeats = 9;
constexpr double cancel_target_ms = 500;

void run_events_while(const std::function<bool()>& condition) {
  while (condition()) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

double preview_ms(Previewer& previewer, const Scan& scan, const Options& options, double height) {
  const double began_s = now_s();
  previewer.request(scan, options, height);
  run_events_while([&] { return previewer.busy(); });
  return 1000 * (now_s() - began_s);
}

/// The median, after printing it.
double time_changes(Previewer& previewer, const Scan& scan, double height, bool change_window) {
  std::vector<double> times_ms;
  for (int n = 1; n <= repeats; ++n) {
    Options options;
    if (change_window)
      options =
          with_options(options, {{"window", std::string(find_option("window")->choices[n % 5])}});
    if (!change_window) options.axis_offset_px.value = 0.25 * n;
    times_ms.push_back(preview_ms(previewer, scan, options, height));
  }
  std::ranges::sort(times_ms);
  fmt::print("  new {}: median {:.1f} ms, worst {:.1f} ms\n",
             change_window ? "ramp window" : "axis offset", times_ms[repeats / 2], times_ms.back());
  return times_ms[repeats / 2];
}

bool time_previews(const Scan& scan, double target_ms) {
  Previewer previewer;
  std::string device;
  float water = 0;
  QObject::connect(&previewer, &Previewer::device_used,
                   [&](const Profile& profile) { device = profile.device; });
  QObject::connect(&previewer, &Previewer::previewed, [&](const Preview& preview) {
    const Index3 size = preview.volume->grid().size;
    water = preview.volume->at(size[0] / 2, size[1] / 2, 0);
  });
  QObject::connect(&previewer, &Previewer::failed, [&](const Failure& failure) {
    fmt::print("failed: {}\n", failure.message.toStdString());
    target_ms = 0;
  });
  double central_ms = 0;
  for (const double height : {0.5, 0.75}) {
    const double first_ms = preview_ms(previewer, scan, {}, height);
    fmt::print("slice at {:.0f}% height on {}: first {:.0f} ms; water is {:.5f}/mm\n", 100 * height,
               device, first_ms, water);
    for (const bool change_window : {false, true}) {
      const double median_ms = time_changes(previewer, scan, height, change_window);
      if (height == 0.5) central_ms = std::max(central_ms, median_ms);
    }
  }
  return central_ms < target_ms;
}

bool time_cancel(const Scan& scan) {
  Runner runner;
  double fraction = 0;
  QObject::connect(&runner, &Runner::progressed,
                   [&](const Progress& now) { fraction = now.fraction; });
  QObject::connect(&runner, &Runner::failed, [&](const Failure& failure) {
    if (!failure.cancelled) fmt::print("failed: {}\n", failure.message.toStdString());
  });
  bool met = true;
  for (const double share : {0.0, 0.05, 0.2}) {
    fraction = 0;
    runner.start({.open = [&] { return OpenedScan{.scan = scan}; }});
    run_events_while([&] { return runner.busy() && fraction <= share; });
    met = met && runner.busy();
    const double began_s = now_s();
    const double cancelled_at = fraction;
    runner.cancel();
    run_events_while([&] { return runner.busy(); });
    const double taken_ms = 1000 * (now_s() - began_s);
    fmt::print("Cancel at {:.0f}% of a run: {:.0f} ms\n", 100 * cancelled_at, taken_ms);
    met = met && taken_ms < cancel_target_ms;
  }
  return met;
}

}  // namespace
}  // namespace feldspar

int main(int argc, char** argv) try {
  using namespace feldspar;
  const QCoreApplication application(argc, argv);
  const auto number = [](int index, const char* usual) {
    return QCoreApplication::arguments().value(index, usual).toInt();
  };
  fmt::print("{0} x {0} pixels, {1} views\n", number(1, "512"), number(2, "360"));
  const Scan scan = ball_scan(testing::test_circle(number(1, "512"), number(2, "360")));
  const bool previews_met = time_previews(scan, number(3, "150"));
  const bool met = time_cancel(scan) && previews_met;
  fmt::print("targets {}\n", met ? "met" : "MISSED");
  return met ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 2;
}
