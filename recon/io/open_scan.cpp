#include "recon/io/open_scan.h"

#include "recon/catalogue/option_table.h"
#include "recon/io/geometry/placement.h"
#include "recon/io/geometry/view_tables.h"
#include "recon/io/image_scan.h"
#include "recon/io/recipes/recipe.h"
#include "recon/io/scanners/scanners.h"

namespace feldspar {
namespace {

/// The recipe's files, wherever `options` name none.
Options with_files_of(const Options& recipe, Options options) {
  for (const OptionSpec& spec : option_table()) {
    if (spec.on_opening && spec.get(options) == OptionValue{})
      spec.store(options, spec.get(recipe));
  }
  return options;
}

ImageScan open_files(const fs::path& path, const Options& options) {
  if (options.raw_layout.empty()) {
    TextFilesRead read;  // NOLINT(misc-const-correctness): read_text() adds to it.
    if (std::optional<Scan> scan = read_scanner_files(path)) {
      std::ranges::copy(read.names, std::back_inserter(scan->other_files));
      return {*std::move(scan)};
    }
  }
  if (lower_extension(path) == ".txm" || lower_extension(path) == ".vgi") {
    throw bad_file(path, "is a reconstructed volume, not a scan", "Open the projections.");
  }
  if (lower_extension(path) != ".xml") return open_image_scan(path, options);
  Scan scan{.format = "RTK geometry"};
  apply_geometry_file(scan, path, std::nullopt, {});
  scan.notes.push_back({Severity::info, "geometry-only",
                        "This file names no images: open them, and give it as their geometry."});
  return {scan};
}

/// It is not taken unasked, since it also changes the volume's frame.
void note_unused_geometry(Scan& scan, const fs::path& path, const Options& options) {
  if (missing_options(describe(scan, options)).empty() || !scan.projections) return;
  const fs::path file = find_entry(fs::is_directory(path) ? path : folder_of(path), "geometry.xml");
  if (file.empty()) return;
  scan.notes.push_back(
      {Severity::info, "geometry-found",
       fmt::format("{} may hold this scan's geometry: give it as the geometry file.",
                   path_text(file))});
}

Scan open_without_recipe(const fs::path& path, const Options& options) {
  if (!fs::exists(path)) throw bad_file(path, "does not exist", "Check the name.");
  auto [scan, detector] = open_files(path, options);
  scan.path = path_text(path);
  if (!options.geometry_file.empty()) {
    apply_geometry_file(scan, to_path(options.geometry_file), detector, options);
  }
  if (!options.angles_file.empty()) apply_angles_file(scan, to_path(options.angles_file));
  if (!options.flat_files.empty()) scan.flats = open_references(options.flat_files, options);
  if (!options.late_flat_files.empty())
    scan.late_flats = open_references(options.late_flat_files, options);
  if (!options.dark_files.empty()) scan.darks = open_references(options.dark_files, options);
  if (!options.shifts_file.empty()) scan.shifts_px = read_shifts_px(to_path(options.shifts_file));
  note_unused_geometry(scan, path, options);
  return scan;
}

}  // namespace

Scan open_scan(const fs::path& path, const Options& options) {
  try {
    const Recipe recipe = recipe_for(path);
    return open_without_recipe(recipe.scan, with_files_of(recipe.options, options));
  } catch (const fs::filesystem_error& error) {
    throw bad_file(path, fmt::format("cannot be read: {}", error.code().message()),
                   "Check the name, and that you may read it.");
  }
}

}  // namespace feldspar
