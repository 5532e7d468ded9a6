#pragma once

#include <filesystem>
#include <memory>

#include "recon/diagnostics/report/run_report.h"
#include "recon/methods/events.h"
#include "recon/scan/scan.h"

namespace feldspar {

/// Watches the machine during one run, from its making until finish():
///
///     RunMonitor monitor(scan, options, output);
///     reconstructor.run(scan, options, sink, stop, monitor.watch(events));
///     const RunReport report = monitor.finish();
class RunMonitor {
 public:
  /// `output` is empty for a volume in memory.
  RunMonitor(const Scan& scan, const Options& options, const std::filesystem::path& output = {});
  ~RunMonitor();

  /// The same events, which also keep this monitor informed. It must outlive the run.
  Events watch(Events events = {});

  /// The run so far, without findings. Any thread may ask.
  RunReport report() const;

  /// Adds the machine and the findings, and enters the run in the history. Call it once, after
  /// run() has returned or thrown.
  RunReport finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace feldspar
