#include "recon/identify_run.h"

#include <fmt/ranges.h>

#include <chrono>

#include "recon/core/option_table.h"
#include "recon/core/parallel.h"
#include "recon/io/images/sources.h"

namespace feldspar {
namespace {

std::vector<fs::path> image_files(const Scan& scan) {
  std::vector<fs::path> files;
  for (const SourcePointer& source : {scan.projections, scan.flats, scan.late_flats, scan.darks}) {
    if (source) std::ranges::copy(files_of(*source), std::back_inserter(files));
  }
  return files;
}

/// Without folders, as a share may be mounted elsewhere the next time.
std::string stamps_of(const std::vector<fs::path>& files) {
  std::vector<std::string> stamps(files.size());
  parallel_for(std::ssize(files), [&](std::int64_t i) {
    std::error_code left_to_the_reading;
    const std::uintmax_t bytes = fs::file_size(files[i], left_to_the_reading);
    if (left_to_the_reading) return;
    const auto changed = std::chrono::clock_cast<std::chrono::system_clock>(
        fs::last_write_time(files[i], left_to_the_reading));
    stamps[i] = fmt::format(
        "{} {} {}\n", path_text(files[i].filename()), bytes,
        std::chrono::duration_cast<std::chrono::microseconds>(changed.time_since_epoch()).count());
  });
  return fmt::format("{}", fmt::join(stamps, ""));
}

/// Rounded, since the last digits of a sine depend on the processor.
std::string geometry_text(const Scan& scan, const Job& job) {
  std::vector<std::int64_t> numbers{job.geometry.columns, job.geometry.rows};
  const auto add = [&](Vec3 vector, double unit_mm) {
    for (int axis = 0; axis < 3; ++axis) numbers.push_back(std::llround(vector[axis] / unit_mm));
  };
  // An odd unit keeps round numbers away from the edges between two steps.
  const double unit_mm = 1.234567e-4 * job.grid.spacing.x;
  for (const View& view : job.geometry.views) {
    add(view.source, unit_mm);
    add(view.detector_centre, unit_mm);
    add(job.geometry.columns * view.column_step, unit_mm);
    add(job.geometry.rows * view.row_step, unit_mm);
  }
  for (const auto [columns, rows] : scan.shifts_px) add({columns, rows, 0}, 1e-6);
  for (const Vec3& corner : corners(job.grid, {.size = job.grid.size})) add(corner, unit_mm);
  return fmt::format("{}", fmt::join(numbers, " "));
}

}  // namespace

std::vector<fs::path> input_files(const Scan& scan, const Options& options) {
  std::vector<fs::path> files = image_files(scan);
  for (const std::string& name :
       {scan.path, options.geometry_file, options.angles_file, options.shifts_file}) {
    if (!name.empty()) files.push_back(to_path(name));
  }
  return files;
}

RunIdentity identify_run(const Scan& scan, const Job& job, const Survey& survey) {
  RunIdentity identity{.slices = kernel_grid(job).size[2],
                       .inputs = input_files(scan, job.options)};
  for (const OptionSpec& spec : option_table()) {
    // What the files hold is in the digests.
    const bool names_files = spec.type == OptionType::path || spec.type == OptionType::paths;
    if (spec.group == "machine" || names_files || spec.get(job.options) == spec.get({})) continue;
    identity.traits[std::string(spec.name)] = option_text(job.options, spec);
  }
  identity.traits["geometry or grid"] = digest_of(geometry_text(scan, job));
  std::string images = stamps_of(image_files(scan));
  // The survey's levels stand for images that come from no file.
  if (images.empty()) {
    images = fmt::format("{} {} {}", survey.lowest, survey.highest, survey.edge_level);
  }
  identity.traits["image files"] = digest_of(images);
  if (job.facts.i0) identity.traits["i0"] = fmt::format("{}", job.facts.i0->value);
  return identity;
}

}  // namespace feldspar
