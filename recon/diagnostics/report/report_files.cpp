#include "recon/diagnostics/report/report_files.h"

#include <fmt/format.h>

#include "recon/base/os/file.h"
#include "recon/base/text.h"
#include "recon/diagnostics/report/stages.h"
#include "recon/io/images/image_file.h"

namespace feldspar {
namespace {

// Ten times what the longest timeline takes.
constexpr std::int64_t max_profile_bytes = std::int64_t{256} << 20;

std::string csv_number(std::optional<double> value) {
  return value ? fmt::format("{:.6g}", *value) : "";
}

}  // namespace

std::string report_csv(const RunReport& report) {
  std::string text =
      "stage,calls,busy_s,wall_s,wall_share,bytes,work,rate,rate_unit,ceiling_share,ceiling,"
      "host_bytes,gpu_bytes\n";
  for (const StageRow& row : stage_rows(report)) {
    const StageTotal& total = row.total;
    text +=
        fmt::format("{},{},{:.6f},{:.6f},{:.4f},{},{},{},{},{},{},{},{}\n", csv_text(row.name),
                    total.calls, total.busy_s, row.wall_s, row.wall_share, total.bytes, total.work,
                    csv_number(row.rate), row.rate_unit, csv_number(row.ceiling_share),
                    row.ceiling_name, total.host_bytes, total.gpu_bytes);
  }
  return text;
}

void save_report(const RunReport& report, const std::filesystem::path& path) {
  const std::string name = lower_case(path_text(path.filename()));
  if (name.ends_with(".csv")) {
    replace_file(path, report_csv(report));
  } else {
    replace_file(path, name.ends_with(".trace.json") ? report_trace(report) : report_json(report));
  }
}

void check_report_path(const std::filesystem::path& path) {
  // Profiles are replaced without asking, so a slip must not cost an image or a volume.
  std::error_code absent;
  if (!image_format(path).empty() && std::filesystem::exists(path, absent)) {
    throw output_error(fmt::format("{} exists, and is no profile.", path_text(path)),
                       "Give --profile a name that ends in .json or .csv.");
  }
  if (is_directory(absolute(path).parent_path()) && !is_directory(path)) return;
  throw output_error(
      fmt::format("Cannot write the profile {}: {}.", path_text(path),
                  is_directory(path) ? "it is a folder" : "its folder does not exist"),
      "Give the name of a file in an existing folder.");
}

RunReport load_report(const std::filesystem::path& path) {
  const File file = File::open(path);
  if (file.size() > max_profile_bytes) {
    throw input_error(fmt::format("{} is too large to be a profile: {}.", path_text(path),
                                  bytes_text(file.size())),
                      "Give a file that `feldspar reconstruct --profile FILE.json` saved.");
  }
  return report_from_json(shallow(path, file.read_up_to(0, file.size())), path_text(path));
}

}  // namespace feldspar
