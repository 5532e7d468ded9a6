#include "recon/base/profile.h"

#include <algorithm>

namespace feldspar {

std::string_view stage_name(Stage stage) {
  switch (stage) {
    case Stage::context: return "context";
    case Stage::kernel_load: return "kernel-load";
    case Stage::fft_plans: return "fft-plans";
    case Stage::allocate: return "allocate";
    case Stage::survey: return "survey";
    case Stage::align: return "align";
    case Stage::corrections: return "corrections";
    case Stage::weights: return "weights";
    case Stage::self_check: return "self-check";
    case Stage::read: return "read";
    case Stage::filter: return "filter";
    case Stage::upload: return "upload";
    case Stage::preprocess: return "preprocess";
    case Stage::ramp: return "ramp";
    case Stage::flat_log: return "flat-log";
    case Stage::pixel_corrections: return "pixel-corrections";
    case Stage::weighting: return "weighting";
    case Stage::ramp_fft: return "ramp-fft";
    case Stage::ramp_response: return "ramp-response";
    case Stage::ramp_store: return "ramp-store";
    case Stage::backproject: return "backproject";
    case Stage::project: return "project";
    case Stage::update: return "update";
    case Stage::download: return "download";
    case Stage::write: return "write";
  }
  return {};
}

Stage fused_stage(Stage stage) {
  if (stage >= Stage::flat_log && stage <= Stage::weighting) return Stage::preprocess;
  return stage >= Stage::ramp_fft && stage <= Stage::ramp_store ? Stage::ramp : stage;
}

StageTotal Profile::total(Stage stage) const {
  StageTotal sum{.stage = stage};
  for (const StageTotal& part : stages) {
    if (part.stage != stage) continue;
    sum.add(part);
    sum.host_bytes += part.host_bytes;
    sum.gpu_bytes += part.gpu_bytes;
  }
  return sum;
}

StageTotal& Profile::row(Stage stage, const std::string& filter) {
  const auto found = std::ranges::find_if(stages, [&](const StageTotal& total) {
    return total.stage == stage && total.filter == filter;
  });
  if (found != stages.end()) return *found;
  return *stages.insert(std::ranges::upper_bound(stages, stage, {}, &StageTotal::stage),
                        {.stage = stage, .filter = filter});
}

void StageTotal::add(const StageTotal& part) {
  calls += part.calls;
  busy_s += part.busy_s;
  bytes += part.bytes;
  work += part.work;
}

}  // namespace feldspar
