#include "ui/session/jobs/input.h"

#include <algorithm>

#include "recon/base/error.h"
#include "recon/io/images/dicom_file.h"
#include "recon/io/images/image_folder.h"
#include "recon/io/input_file.h"
#include "recon/io/open_scan.h"
#include "recon/io/volumes/slice_series.h"
#include "recon/io/volumes/volume_file.h"
#include "recon/io/volumes/volume_reader.h"
#include "recon/simulate/simulation.h"
#include "ui/kit/qt_text.h"
#include "ui/session/jobs/aligned_grid.h"

namespace feldspar {
namespace {

bool is_3d_image(const fs::path& path) {
  try {
    return !fs::is_directory(path) && read_grid(path).size[2] > 1;
  } catch (const Error&) {
    return false;
  }
}

bool is_dicom_volume(const fs::path& path) {
  return fs::is_directory(path) &&
         (lower_extension(without_final_slash(path)) == ".dcm" || holds_dicom_slices(path));
}

bool states_geometry(const fs::path& path) {
  try {
    const Scan scan = open_scan(path);
    return scan.geometry || scan.facts.source_to_axis_mm || scan.facts.angles_deg;
  } catch (const Error&) {
    return false;
  }
}

/// A folder or one image of a series, which a log or a header describes as slices.
bool holds_slices(const fs::path& path) {
  return fs::is_directory(path) ? !described_slices(path).empty()
                                : is_image_file(path) && !described_slices(folder_of(path)).empty();
}

/// One of a numbered series stands for all, as its folder would.
fs::path whole_series(const fs::path& path) {
  if (fs::is_directory(path) || is_dicom_file(path) || !has_fellow_slices(path)) return path;
  if (!open_slices(path).grid) throw voxel_size_needed(path);
  return remember_hints(path, {});
}

bool looks_like_volume(const fs::path& path) {
  return fs::exists(recipe_path_for(path)) ||
         lower_extension(without_final_slash(path)) == ".zarr" || is_dicom_volume(path) ||
         ((is_3d_image(path) || holds_slices(path)) && !states_geometry(path));
}

}  // namespace

Result open_result(const fs::path& path, std::optional<std::int64_t> memory_limit_bytes,
                   const std::stop_token& stop) {
  Result result{.name = qt_path(lower_extension(path) == slices_extension
                                    ? path.stem()
                                    : without_final_slash(path).filename()),
                .volume = open_volume(path, volume_memory_bytes(memory_limit_bytes), stop),
                .file = path};
  result.warnings = qt_texts(volume_warnings(VolumeFile(path).notes()));
  if (!fs::exists(recipe_path_for(path))) return result;
  try {
    result.recipe = load_recipe(recipe_path_for(path));
    result.warnings += qt_texts(result.recipe->warnings);
    result.inspection.alignment = first_alignment(result);
    result.frame = open_scan(result.recipe->scan, result.recipe->options).frame;
  } catch (const Error&) {
    // A volume is worth showing when its scan is gone; only its rotation axis is then unknown.
    result.frame = Frame::axis_z;
  }
  return result;
}

Recipe recipe_with(const fs::path& path, const std::vector<Setting>& settings) {
  Recipe recipe = recipe_for(path);
  for (const Setting& setting : settings) set_option(recipe.options, *setting.spec, setting.value);
  return recipe;
}

OpenedScan open_scan_with(const fs::path& path, const std::vector<Setting>& settings) {
  const Recipe recipe = recipe_with(path, settings);
  return {.scan = open_scan(recipe.scan, recipe.options),
          .recipe = recipe,
          .file_options = recipe_for(path).options,
          .folder_options = recipe_for(recipe.scan).options};
}

OpenedScan reopen_scan(const Recipe& recipe) {
  const Options own = recipe_for(recipe.scan).options;
  return {.scan = open_scan(recipe.scan, recipe.options),
          .recipe = recipe,
          .file_options = own,
          .folder_options = own};
}

Input open_input(const fs::path& path, OpenAs as, const std::vector<Setting>& settings,
                 std::optional<std::int64_t> memory_limit_bytes, const std::stop_token& stop) {
  const bool about_a_scan = std::ranges::any_of(
      settings, [](const Setting& setting) { return setting.spec->name != "memory-limit"; });
  const bool guess = as == OpenAs::either && !about_a_scan;
  if (as == OpenAs::volume || (guess && looks_like_volume(path))) {
    return open_result(whole_series(path), memory_limit_bytes, stop);
  }
  return open_scan_with(path, settings);
}

void ensure_demo_scan(const fs::path& folder, const std::stop_token& stop) {
  if (fs::exists(folder / folder_recipe_name)) return;
  // The recipe is written last, so without it this is what an interrupted simulation left.
  fs::remove_all(folder);
  write_simulation(folder,
                   {.geometry = {.source_to_axis_mm = 150,
                                 .source_to_detector_mm = 450,
                                 .pixel_mm = {{0.6, 0.6}}},
                    .exposure = {.i0 = 50'000, .photons = 2'000'000}},
                   stop);
}

}  // namespace feldspar
