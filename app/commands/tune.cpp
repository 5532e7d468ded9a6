#include "recon/diagnostics/benchmarks/tune.h"

#include <fmt/format.h>

#include "app/commands.h"
#include "app/console.h"
#include "recon/engine/tuning_store.h"

namespace feldspar {
namespace {

void print_trial(const TuningTrial& trial) {
  const std::string outcome =
      trial.failure.empty() ? fmt::format("{:.2f} ms", 1e3 * trial.seconds) : "rejected";
  fmt::print(stderr, "{:<8}{:>11}  {}. {}\n", trial.problem, outcome, tuning_text(trial.tuning),
             trial.failure);
}

void tune() {
  const TuningResult result = tune_gpu(interrupt_token(), print_trial);
  fmt::print("Saved for the {}, after {:.1f} s: {}.\n", result.device, result.seconds,
             tuning_text(result.best));
}

}  // namespace

void add_tune_command(CLI::App& app) {
  app.add_subcommand("tune", "Finds and saves the quickest kernel settings for this GPU.")
      ->callback(tune);
}

}  // namespace feldspar
