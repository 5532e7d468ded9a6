#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "recon/base/text.h"
#include "recon/diagnostics/findings/rules.h"
#include "recon/diagnostics/report/figures.h"

namespace feldspar::rules {
namespace {

// A fast GPU outruns any disk, so being bound by storage is a fault only if the storage is slow.
constexpr double slow_bytes_per_s = 400e6;  // Below any SSD.
constexpr double sound_bytes_per_s = 1.5e9;
constexpr double least_wait_s = 0.5;
constexpr double least_share_if_slow = 0.25;
constexpr double least_share_if_sound = 0.4;

struct Side {
  StageKind kind;
  Stage stage;
  std::string_view name;
  std::string_view verb;
  std::string_view file_system;
  std::string_view remedy_for_processor;
  std::string_view remedy_for_disk;
};

bool is_remote(std::string_view file_system) {
  constexpr std::array prefixes{"nfs", "cifs", "smb", "9p", "fuse.", "ceph", "lustre", "virtiofs"};
  return std::ranges::any_of(prefixes,
                             [&](const char* prefix) { return file_system.starts_with(prefix); });
}

std::string where(std::string_view file_system) {
  if (file_system.empty()) return {};
  return fmt::format(" The file system is {}{}.", file_system,
                     is_remote(file_system) ? ", a network or shared folder" : "");
}

Verdict bound_by(const Run& run, const Side& side) {
  const double waited_s = run.shares.of(side.kind);
  const std::int64_t bytes = run.profile.total(side.stage).bytes;
  if (waited_s < least_wait_s || bytes <= 0) return std::nullopt;
  const double share = waited_s / run.profile.wall_s;
  const double rate = bytes / busy_s(run.profile, side.kind);
  const bool cpu_bound = run.storage_is_cpu_bound();
  const bool slow = rate < slow_bytes_per_s;
  if (share < (slow ? least_share_if_slow : least_share_if_sound)) return std::nullopt;
  if (cpu_bound && (few_threads(run) || cpu_shared(run))) return std::nullopt;

  Finding finding{
      .message = fmt::format("{} took {} of this run.", side.verb, percent_text(share)),
      .evidence = fmt::format(
          "Computing waited {} for {} at {}.{}{}", seconds_text(waited_s), bytes_text(bytes),
          rate_text(rate, "B/s"), where(side.file_system),
          cpu_bound ? " The processor was busy with it, and not waiting for the disk." : "")};
  if (slow) {
    finding.id = fmt::format("slow-{}", side.name);
    finding.remedy = cpu_bound ? side.remedy_for_processor : side.remedy_for_disk;
    finding.lost_s = waited_s * (1 - rate / sound_bytes_per_s);
  } else {
    finding.id = fmt::format("{}-bound", side.name);
    finding.severity = Gravity::info;
    finding.remedy =
        "Nothing is wrong. A faster GPU would not shorten this part; faster storage or less data "
        "would.";
    if (side.kind == StageKind::output && !side.file_system.empty()) {
      finding.remedy += " With --no-flush a run ends before its volume is safely on the disk.";
    }
  }
  return finding;
}

}  // namespace

Verdict slow_input(const Run& run) {
  return bound_by(run,
                  {.kind = StageKind::input,
                   .stage = Stage::read,
                   .name = "input",
                   .verb = "Reading the scan",
                   .file_system = run.report.conditions.scan_file_system,
                   .remedy_for_processor = "Have the scanner save uncompressed TIFF, which needs "
                                           "no decoding, or use more CPU threads.",
                   .remedy_for_disk = "Copy the scan to a local SSD and reconstruct from there."});
}

Verdict slow_output(const Run& run) {
  return bound_by(run, {.kind = StageKind::output,
                        .stage = Stage::write,
                        .name = "output",
                        .verb = "Writing the volume",
                        .file_system = run.report.conditions.output_file_system,
                        .remedy_for_processor =
                            "Write an uncompressed format such as .mha, or use more CPU threads.",
                        .remedy_for_disk = "Write to a local SSD and copy the result afterwards, "
                                           "or write less: 16-bit voxels or a smaller region."});
}

}  // namespace feldspar::rules
