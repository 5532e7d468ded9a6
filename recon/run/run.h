#pragma once

#include "recon/diagnostics/report/run_report.h"
#include "recon/engine/reconstructor.h"
#include "recon/io/recipes/recipe.h"

namespace feldspar {

class Team;

/// A whole reconstruction, as the command line, the window and the library ask for it.
struct Request {
  Scan scan;
  Recipe recipe;
  /// Where the volume goes: a file, as the recipe's output says, or else a sink.
  std::filesystem::path file;
  VolumeSink* sink = nullptr;
  /// Beside the file.
  bool saves_recipe = true;
  /// The ranks that this one leads, if any.
  Team* team = nullptr;
  /// If `scan` is still being written; it is then this one's.
  LiveScan* live = nullptr;
  Events events;
  /// A few times a second, and with its findings at the end, also of a run that fails.
  std::function<void(const RunReport& report, bool finished)> reported;
};

struct Outcome {
  /// With every estimate as a number, so that it reproduces the volume.
  Recipe recipe;
  Grid grid;
  RunReport report;
};

Outcome run(Reconstructor& engine, const Request& request, const std::stop_token& stop = {});

}  // namespace feldspar
