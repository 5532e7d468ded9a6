#include "recon/io/volumes/slice_series.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "recon/base/os/host.h"
#include "recon/base/text.h"
#include "recon/io/images/image_folder.h"
#include "recon/io/images/numbered_files.h"
#include "recon/io/images/raw_layout.h"
#include "recon/io/text/key_values.h"
#include "recon/io/volumes/described_volumes.h"
#include "recon/volume/run_identity.h"

namespace feldspar {
namespace {

constexpr int slices_version = 1;

/// The most files whose names differ from this one's in one number alone.
std::vector<fs::path> series_of(const fs::path& member, Notes& notes) {
  const NumberedFile own(member);
  std::vector<NumberedFile> alike, longest;
  for (const fs::path& path : files_in(folder_of(member))) {
    NumberedFile file(path);
    if (file.pattern == own.pattern && lower_extension(path) == lower_extension(member))
      alike.push_back(std::move(file));
  }
  for (std::size_t place = 0; place < own.numbers.size(); ++place) {
    std::vector<NumberedFile> files;
    for (NumberedFile file : alike) {
      const double number = std::exchange(file.numbers[place], own.numbers[place]);
      if (file.numbers != own.numbers) continue;
      file.numbers = {number};
      files.push_back(std::move(file));
    }
    if (files.size() >= longest.size()) longest = std::move(files);
  }
  return longest.empty() ? std::vector{member} : in_order(std::move(longest), notes);
}

std::vector<fs::path> files_in_turn(const fs::path& member) {
  Notes notes;
  std::vector<fs::path> files = series_of(member, notes);
  if (!notes.empty()) {
    const std::string& gap = notes.front().message;
    throw input_error(
        fmt::format("{}: {}.", path_text(folder_of(member)), gap.substr(0, gap.rfind(':'))),
        "Restore the missing slices, or move the others of one side of the gap away.");
  }
  return files;
}

/// Where a pattern's last run of # begins and ends.
std::array<std::size_t, 2> number_field(const std::string& name) {
  const std::size_t end = name.rfind("##") + 2;
  return {name.find_last_not_of('#', end - 1) + 1, end};
}

fs::path first_slice_of(const KeyValues& keys) {
  return folder_of(keys.path()) / to_path(keys.text("first"));
}

ImageFile open_header(const fs::path& path) {
  const KeyValues keys(path);
  if (keys.required_number("format_version") != slices_version)
    throw bad_file(path, "is of a later format than this Feldspar reads",
                   "Open it with a later release.");
  const fs::path first = first_slice_of(keys);
  if (keys.text("grid_mm").empty() && is_image_file(first)) return open_slices(first);
  ImageFile image =
      is_image_file(first)
          ? open_series(has_fellow_slices(first) ? files_in_turn(first) : std::vector{first})
          : open_raw_volume(first, keys.text("raw_layout"));
  const int count = image.pixels->layout().views;
  if (keys.number("slices").value_or(count) != count) {
    throw bad_file(path,
                   fmt::format("lists {} slices, but there are {}", keys.text("slices"), count),
                   "Restore the slices, or open the first with its voxel size.");
  }
  image.pixels = rescaled(image.pixels, keys.number("rescale_slope").value_or(1),
                          keys.number("rescale_intercept").value_or(0));
  image.grid = grid_from_numbers(keys.numbers("grid_mm"));
  if (!keys.text("value_unit").empty()) image.unit = keys.text("value_unit");
  return image;
}

/// The first slice that a log of SkyScan's NRecon names; else empty.
fs::path first_of_log(const fs::path& log) {
  if (lower_extension(log) != ".log" || File::open(log).size() > 1 << 20) return {};
  const KeyValues keys(log);
  if (keys.text("Reconstruction/Pixel Size (um)").empty()) return {};
  const std::string named = keys.text("File name convention/Filename Prefix"),
                    stem = path_text(log.stem());
  // The log of the projections holds the reconstruction's section too.
  const std::string prefix = !named.empty()                                       ? named
                             : lower_case(stem).find("_rec") == std::string::npos ? stem + "_rec"
                                                                                  : stem;
  for (const char* format : {"PNG", "BMP", "TIFF", "JPEG"}) {
    Notes unreported;
    const std::vector<fs::path> files = find_numbered(folder_of(log), prefix, format, unreported);
    if (!files.empty()) return files.front();
  }
  return {};
}

void apply_log(ImageFile& image, const fs::path& log) {
  const KeyValues keys = KeyValues(log).lenient(image.notes);
  const auto stated = [&](const char* name) {
    return keys.number(std::string("Reconstruction/") + name);
  };
  const StackLayout layout = image.pixels->layout();
  const double voxel_mm = keys.positive("Reconstruction/Pixel Size (um)") / 1000;
  image.grid = {
      .spacing = {voxel_mm, voxel_mm, voxel_mm * stated("Section to Section Step").value_or(1)}};
  if (const double width = stated("Result Image Width (pixels)").value_or(layout.columns);
      width != layout.columns) {
    image.notes.push_back({Severity::warning, "conflict",
                           fmt::format("{} states slices {} pixels wide, but they have {}. If they "
                                       "were resized, its voxel size is wrong.",
                                       path_text(log.filename()), width, layout.columns)});
  }
  const auto low = stated("Minimum for CS to Image Conversion"),
             high = stated("Maximum for CS to Image Conversion");
  if (!low || !(high > low) || layout.full_scale == 0) return;
  image.pixels = rescaled(image.pixels, (*high - *low) / layout.full_scale, *low);
  image.unit = "1/mm";
}

bool has_size_of(const StatedVolume& stated, const StackLayout& layout, std::size_t slices) {
  return std::ranges::is_permutation(
      stated.size,
      std::array<double, 3>{1.0 * layout.columns, 1.0 * layout.rows, static_cast<double>(slices)});
}

/// Slices are often exported to a folder beside the header.
std::vector<StatedVolume> volumes_stated_near(const fs::path& folder) {
  std::vector<StatedVolume> volumes;
  for (const fs::path& place : {folder, folder / ".."}) {
    try {
      for (const fs::path& file : files_in(place)) {
        if (lower_extension(file) == ".vgi" || lower_extension(file) == ".pcr")
          volumes.push_back(stated_volume(file));
      }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): they may be of anything.
    }
  }
  std::erase_if(volumes, [](const StatedVolume& volume) { return !volume.grid; });
  return volumes;
}

/// The header or log in the folder that describes the series of `member`, or any if that is empty.
std::pair<fs::path, fs::path> description_and_first(const fs::path& folder,
                                                    const fs::path& member) {
  Notes unreported;
  const fs::path wanted =
      member.empty() ? member : series_of(member, unreported).front().filename();
  for (const fs::path& file : files_in(folder)) {
    const fs::path first = lower_extension(file) == slices_extension
                               ? first_slice_of(KeyValues(file))
                               : first_of_log(file);
    if (!first.empty() && (member.empty() || first.filename() == wanted)) return {file, first};
  }
  return {};
}

ImageFile open_by_neighbours(const fs::path& member) {
  ImageFile image = open_series(files_in_turn(member));
  const StackLayout layout = image.pixels->layout();
  for (const StatedVolume& stated : volumes_stated_near(folder_of(member))) {
    if (!has_size_of(stated, layout, layout.views)) continue;
    image.grid = stated.grid;
    image.notes.push_back(
        {Severity::info, "voxel-size",
         fmt::format("The voxel size is that of {}.", path_text(stated.file.filename()))});
    return image;
  }
  // An image alone states no distance to the next, unless Feldspar wrote it.
  if (image.grid && !image.has_origin && layout.views > 1) {
    image.grid->spacing.z = image.grid->spacing.x;
    image.notes.push_back(
        {Severity::info, "voxel-size", "The slices are taken to lie a pixel's width apart."});
  }
  return image;
}

}  // namespace

bool is_slice_pattern(const fs::path& path) {
  return path_text(path.stem()).find("##") != std::string::npos;
}

fs::path slice_path(const fs::path& pattern, std::int64_t slice) {
  std::string name = path_text(pattern.filename());
  const auto [start, end] = number_field(name);
  return pattern.parent_path() /
         to_path(name.replace(start, end - start, fmt::format("{:0{}}", slice, end - start)));
}

std::vector<fs::path> existing_slices(const fs::path& pattern) {
  std::error_code absent;
  if (!fs::is_directory(folder_of(pattern), absent)) return {};
  const std::string name = lower_name(pattern);
  const auto [start, end] = number_field(name);
  std::vector<fs::path> files = files_in(folder_of(pattern));
  std::erase_if(files, [&](const fs::path& file) {
    const std::string own = lower_name(file);
    const std::size_t after = own.find_first_not_of("0123456789", start);
    return !own.starts_with(name.substr(0, start)) || after == start ||
           after == std::string::npos || own.substr(after) != name.substr(end);
  });
  return files;
}

std::string slices_header(const fs::path& first, std::string_view more) {
  return fmt::format(
      "# Feldspar: the size and values of a volume's voxels.\nformat_version = {}\nfirst = "
      "\"{}\"\n{}",
      slices_version, path_text(first), more);
}

fs::path remember_hints(const fs::path& path, const VolumeHints& hints) {
  const fs::path first =
      fs::absolute(fs::is_directory(path) ? find_images(path).views.at(0) : path);
  std::string lines = fmt::format("raw_layout = {}\n", hints.raw_layout);
  if (hints.voxel_mm)
    lines += fmt::format("grid_mm = {} 0 0 0 1 0 0 0 1 0 0 0 1\n", fmt::join(*hints.voxel_mm, " "));
  const std::string text = slices_header(first, lines);
  fs::path header =
      state_folder() / "volumes" / digest_of(text) /
      (is_image_file(first) ? folder_of(first).filename() : first.stem()).concat(slices_extension);
  std::error_code reported_by_saving;
  fs::create_directories(header.parent_path(), reported_by_saving);
  replace_file(header, text);
  return header;
}

Error voxel_size_needed(const fs::path& path) {
  return bad_file(path, "states no voxel size, and no log, .vgi or .pcr file beside it does",
                  "Give --voxel MM to `feldspar export`, which writes a volume that states it.")
      .with_id("voxel-size");
}

ImageFile open_raw_volume(const fs::path& path, const std::string& raw_layout) {
  if (raw_layout.empty()) throw raw_layout_needed(path);
  ImageFile one{open_raw(path, parse_raw_layout(raw_layout))};
  if (one.pixels->layout().views > 1) return one;
  return open_series(files_in_turn(path), [&](const fs::path& file) {
    return ImageFile{open_raw(file, parse_raw_layout(raw_layout))};
  });
}

namespace {

ImageFile open_chosen_series(const fs::path& path) {
  const bool whole_folder = fs::is_directory(path), by_log = lower_extension(path) == ".log";
  const auto [description, first] =
      by_log ? std::pair(path, first_of_log(path))
             : description_and_first(whole_folder ? path : folder_of(path),
                                     whole_folder ? fs::path() : path);
  if (lower_extension(description) == slices_extension &&
      !KeyValues(description).text("grid_mm").empty()) {
    try {
      return open_header(description);
    } catch (const Error&) {
      if (whole_folder) throw;  // One slice stands for those that are left.
    }
  } else if (lower_extension(description) == ".log" && !first.empty()) {
    ImageFile image = open_series(files_in_turn(first));
    apply_log(image, description);
    return image;
  }
  const std::vector<fs::path> files = whole_folder ? find_images(path).views : std::vector{path};
  if (files.empty() || by_log)
    throw bad_file(path, "has no slices", "Give a volume's file, or the folder of its slices.");
  return open_by_neighbours(files.front());
}

}  // namespace

ImageFile open_slices(const fs::path& path) {
  if (lower_extension(path) == slices_extension) return open_header(path);
  ImageFile image = open_chosen_series(path);
  if (!fs::is_directory(path)) return image;
  const std::vector<fs::path> taken = files_of(*image.pixels);
  const auto others =
      std::ranges::count(files_in(path), lower_extension(taken.at(0)), lower_extension) -
      std::ssize(taken);
  // A few are previews.
  if (others > 3) {
    image.notes.push_back(
        {Severity::warning, "other-series",
         fmt::format("The series of {} is opened, and {} other images in {} are left out. For "
                     "their series, open one of them or their header.",
                     path_text(taken.front().filename()), others, path_text(path))});
  }
  return image;
}

fs::path described_slices(const fs::path& folder) {
  try {
    if (fs::path first = description_and_first(folder, {}).second; !first.empty()) return first;
    const std::vector<StatedVolume> volumes = volumes_stated_near(folder);
    const std::vector<fs::path> files =
        volumes.empty() ? std::vector<fs::path>() : find_images(folder).views;
    if (files.empty()) return {};
    const StackLayout layout = open_image(files.front()).pixels->layout();
    const auto fits = [&](const StatedVolume& stated) {
      return has_size_of(stated, layout, files.size());
    };
    return std::ranges::any_of(volumes, fits) ? files.front() : fs::path();
  } catch (const Error&) {
    return {};
  }
}

bool has_fellow_slices(const fs::path& file) {
  Notes unreported;
  return is_image_file(file) && open_image(file).pixels->layout().views == 1 &&
         series_of(file, unreported).size() > 1;
}

}  // namespace feldspar
