#include "recon/batch/scan_search.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "recon/io/images/image_file.h"
#include "recon/io/images/image_folder.h"
#include "recon/io/images/raw_layout.h"
#include "recon/io/recipes/recipe.h"
#include "recon/io/scanners/scanners.h"
#include "recon/volume/run_identity.h"

namespace feldspar {
namespace {

constexpr int deepest_folder = 4;
// Fewer images are photographs or reference fields.
constexpr int fewest_views = 8;

using Paths = std::vector<fs::path>;

bool is_same(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return fs::equivalent(a, b, absent);
}

bool is_result(const fs::path& path) {
  return fs::exists(recipe_path_for(path)) || lower_extension(path) == ".zarr" ||
         lower_extension(path) == ".partial";
}

bool holds_pixels(const fs::path& file) {
  return (is_image_file(file) || has_raw_extension(file)) && !is_result(file) &&
         !is_result(fs::path(file).replace_extension(".mhd"));
}

/// A damaged file counts if its format is one for volumes, so that its failure is reported.
bool is_stack(const fs::path& file) {
  if (!is_image_file(file) || is_result(file)) return false;
  try {
    return open_image(file).pixels->layout().views >= fewest_views;
  } catch (const Error&) {
    return lower_extension(file) == ".mha" || lower_extension(file) == ".nrrd";
  }
}

Paths numbered_views(const fs::path& folder) {
  try {
    const Paths views = find_images(folder, holds_pixels).views;
    return std::ssize(views) >= fewest_views && !is_stack(views.front()) ? views : Paths{};
  } catch (const Error&) {
    return {};
  }
}

Paths scans_in(const fs::path& folder, const fs::path& output_folder, int depth) {
  if (!recipe_file_of(folder).empty()) return {folder};
  Paths scans = scanner_files_in(folder);
  std::erase_if(scans, is_result);
  // A file that holds its own views may share its folder with other scans.
  const bool lone_file = scans.size() == 1 && fs::file_size(scans.front()) > (1 << 20) &&
                         lower_extension(scans.front()) != ".dcm";
  if (scans.size() == 1 && !lone_file) return {folder};
  const Paths views = numbered_views(folder);
  if (scans.empty() && !views.empty() && folder_of(views.front()) == folder) return {folder};

  std::ranges::copy_if(files_in(folder), std::back_inserter(scans), is_stack);
  for (const fs::path& inner : folders_in(folder)) {
    if (depth == deepest_folder || is_same(inner, output_folder) || is_result(inner)) continue;
    try {
      std::ranges::copy(scans_in(inner, output_folder, depth + 1), std::back_inserter(scans));
    } catch (const std::runtime_error&) {
      scans.push_back(inner);
    }
  }
  // Views in a folder of their own, beside folders of flat and dark fields.
  if (!views.empty()) {
    const ImageFolder images = find_images(folder, holds_pixels);
    const auto belongs = [&](const fs::path& scan) {
      const auto lies_in_it = [&](const fs::path& file) {
        return file == scan || folder_of(file) == scan;
      };
      return (lies_in_it(views.front()) && recipe_file_of(scan).empty() &&
              scanner_files_in(scan).empty()) ||
             std::ranges::any_of(images.flats, lies_in_it) ||
             std::ranges::any_of(images.darks, lies_in_it);
    };
    if (std::ranges::all_of(scans, belongs)) return {folder};
  }
  return scans;
}

}  // namespace

std::vector<fs::path> find_scans(std::span<const fs::path> places, const fs::path& output_folder,
                                 bool may_be_empty) {
  Paths all;
  for (const fs::path& given : places) {
    const fs::path place = without_final_slash(fs::absolute(given).lexically_normal());
    Paths scans{place};
    try {
      if (fs::is_directory(place)) scans = scans_in(place, output_folder, 0);
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): opening it says why.
    }
    if (scans.empty() && !may_be_empty) scans = {place};
    for (const fs::path& scan : scans) {
      if (std::ranges::none_of(all, [&](const fs::path& known) { return is_same(known, scan); }))
        all.push_back(scan);
    }
  }
  return all;
}

}  // namespace feldspar
