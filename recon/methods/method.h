#pragma once

#include "recon/methods/run_context.h"
#include "recon/options/option_spec.h"
#include "recon/volume/volume_sink.h"

namespace feldspar {

/// A way from projections to a volume.
struct Method {
  std::string_view name;
  /// Its slabs do not depend on each other, so GPUs and computers share them.
  bool in_slabs = false;
  /// Memory and time. Throws a machine error if the job does not fit.
  std::function<Plan(const Job&, const Capacity&)> plan;
  /// Begins, fills and commits the sink.
  std::function<void(const RunContext&, VolumeSink&)> run;
  OptionSpecs options;
};

/// Of a job's options, which no longer say auto.
const Method& method_of(const Options& options);

/// The choice of method, and the options of each.
OptionSpecs method_options();

/// For one of method_options().
bool method_uses(const Options& options, const OptionSpec& spec);

/// Names the options that were set but belong to another method; empty if there are none.
std::optional<Note> unused_options_note(const Options& options);

}  // namespace feldspar
