#include <algorithm>

#include "recon/diagnostics/report/stages.h"

namespace feldspar {
namespace {

std::string detail_of(Stage stage) {
  switch (stage) {
    case Stage::context: return "start-up: driver and GPU context";
    case Stage::kernel_load: return "start-up: loading kernels, with any JIT compilation";
    case Stage::fft_plans: return "start-up: FFT library and plans";
    case Stage::allocate: return "start-up: buffers";
    case Stage::weights: return "start-up: geometry and weights";
    case Stage::survey: return "a first look at the images";
    case Stage::self_check: return "checking the volume against its own data";
    case Stage::align: return "finding the axis, tilt and direction";
    case Stage::corrections: return "measuring rings, bad pixels, drift and the like";
    case Stage::read: return "reading and decoding projections";
    case Stage::filter: return "on the CPU, as the projections are read";
    case Stage::upload: return "host to GPU";
    case Stage::preprocess:
      return "fused: dark, flat, logarithm, corrections, weights; a detailed profile times each";
    case Stage::ramp: return "ramp filter";
    case Stage::flat_log: return "dark, flat and logarithm";
    case Stage::pixel_corrections: return "drift, ring and beam-hardening corrections";
    case Stage::weighting: return "cosine and redundancy weights, and padding";
    case Stage::ramp_fft: return "the ramp filter's transforms, there and back";
    case Stage::ramp_response: return "multiplying by the ramp";
    case Stage::ramp_store: return "laying filtered rows out for backprojection";
    case Stage::backproject: return "backprojection";
    case Stage::project: return "forward projection";
    case Stage::update: return "arithmetic between projections";
    case Stage::download: return "GPU to host";
    case Stage::write: return "storing the volume";
    default: return {};
  }
}

struct Ceiling {
  std::string_view name;
  std::optional<double> rate;
};

/// Files that come from or go to the page cache beat the disk, and are held against memory.
Ceiling storage_ceiling(const Ceilings& ceilings, const std::string& file_system,
                        std::optional<double> disk_rate, double rate) {
  if (file_system.empty()) return {"memory", ceilings.memory_bytes};
  if (file_system != ceilings.file_system || !disk_rate) return {};
  return rate > *disk_rate ? Ceiling{"memory", ceilings.memory_bytes} : Ceiling{"disk", disk_rate};
}

Ceiling backprojection_ceiling(const RunReport& report, double rate) {
  const Ceilings& ceilings = report.ceilings;
  if (!report.on_gpu()) return {"probe", ceilings.cpu_updates};
  const bool past_textures = rate > ceilings.texture_updates.value_or(0);
  if (past_textures || report.profile.kernel.find("shared") != std::string::npos) {
    return {"shared memory", ceilings.shared_memory_updates};
  }
  return {"texture units", ceilings.texture_updates};
}

Ceiling ceiling_of(const RunReport& report, Stage stage, double rate) {
  const Ceilings& ceilings = report.ceilings;
  const Conditions& conditions = report.conditions;
  switch (stage) {
    case Stage::read:
      return storage_ceiling(ceilings, conditions.scan_file_system, ceilings.disk_read_bytes, rate);
    case Stage::write:
      return storage_ceiling(ceilings, conditions.output_file_system, ceilings.disk_write_bytes,
                             rate);
    case Stage::upload: return {"PCIe", ceilings.upload_bytes};
    case Stage::download: return {"PCIe", ceilings.download_bytes};
    case Stage::flat_log:
    case Stage::pixel_corrections:
    case Stage::weighting:
    case Stage::preprocess:
      return {"memory", report.on_gpu() ? ceilings.gpu_memory_bytes : ceilings.memory_bytes};
    case Stage::ramp:
      return {"FFT", report.on_gpu() ? ceilings.gpu_fft_pixels : ceilings.cpu_fft_pixels};
    case Stage::backproject: return backprojection_ceiling(report, rate);
    default: return {};
  }
}

void add_rate(StageRow& row) {
  const StageTotal& total = row.total;
  if (total.busy_s <= 0) return;
  const bool counts_updates = row.stage == Stage::backproject || row.stage == Stage::project;
  const bool counts_work = counts_updates || (row.stage && fused_stage(*row.stage) == Stage::ramp);
  if (total.work > 0 && (counts_work || total.bytes == 0)) {
    row.rate = total.work / total.busy_s;
    row.rate_unit = counts_updates ? "UPS" : "px/s";
  } else if (total.bytes > 0 && !counts_work) {
    row.rate = total.bytes / total.busy_s;
    row.rate_unit = "B/s";
  }
}

void add_ceiling(const RunReport& report, StageRow& row) {
  if (!row.rate || (row.stage == Stage::preprocess && row.rate_unit != "B/s")) return;
  const Ceiling ceiling = ceiling_of(report, *row.stage, *row.rate);
  if (ceiling.rate.value_or(0) <= 0) return;
  row.ceiling_share = *row.rate / *ceiling.rate;
  row.ceiling_name = ceiling.name;
}

}  // namespace

std::vector<StageRow> stage_rows(const RunReport& report) {
  const Profile& profile = report.profile;
  const WallShares shares = wall_shares(profile);
  std::vector<StageRow> rows;
  for (const StageTotal& total : profile.stages) {
    StageRow row{.name = std::string(total.name()),
                 .detail = total.is_search() ? "working the correction out from the scan"
                                             : detail_of(total.stage),
                 .stage = total.stage,
                 .total = total,
                 .wall_s = shares.of(total.stage)};
    if (!total.filter.empty() && total.busy_s > 0)
      row.wall_s *= total.busy_s / profile.total(total.stage).busy_s;
    row.wall_share = profile.wall_s > 0 ? row.wall_s / profile.wall_s : 0;
    add_rate(row);
    add_ceiling(report, row);
    rows.push_back(std::move(row));
  }
  std::ranges::stable_sort(rows, {}, [](const StageRow& row) { return fused_stage(*row.stage); });
  for (const ForeignStage& foreign : report.foreign_stages) {
    rows.push_back(
        {.name = foreign.name, .detail = "from another release", .total = foreign.total});
    add_rate(rows.back());
  }
  return rows;
}

}  // namespace feldspar
