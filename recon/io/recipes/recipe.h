#pragma once

#include <filesystem>

#include "recon/base/note.h"
#include "recon/io/writers/output_options.h"
#include "recon/io/writers/outputs.h"
#include "recon/options/options.h"

namespace feldspar {

/// All that it takes to make a volume again. Paths here are absolute or relative to the working
/// folder; in the file they are relative to the file.
struct Recipe {
  std::filesystem::path scan;
  Options options;
  OutputOptions output;  ///< `overwrite`, `resume` and `flush` are not stored.

  /// Why the volume that was made from it may be wrong. They have no effect on a new run.
  std::vector<std::string> warnings;
  /// "ok", "doubtful", or "untested" if the geometry could not be; empty if there was no
  /// self-check.
  std::string self_check;
  /// Of a preset: the columns and rows of the images that its geometry is for; 0 if not known.
  std::array<int, 2> made_for_pixels{};

  bool operator==(const Recipe&) const = default;
};

inline constexpr std::string_view warnings_key = "warnings";
inline constexpr std::string_view self_check_key = "self-check-result";
inline constexpr std::string_view made_for_key = "made-for-pixels";

/// The messages of those warnings of a run that concern its volume, the self-check's first.
std::vector<std::string> volume_warnings(const Notes& notes);

/// For a copy of a recipe's volume that was written with `output`, and with these notes.
Recipe recipe_of_copy(Recipe recipe, OutputOptions output, const Notes& notes);

/// The recipe that a scan's folder may hold.
inline constexpr const char* folder_recipe_name = "scan.toml";

Recipe load_recipe(const std::filesystem::path& file);

/// Replaces `file` in one step.
void save_recipe(const std::filesystem::path& file, const Recipe& recipe);

/// Where the recipe of a result goes: "bone.mha" has "bone.mha.toml".
std::filesystem::path recipe_path_for(const std::filesystem::path& output);

SideFile recipe_beside(const std::filesystem::path& output);

/// `path` if it is a recipe, or the one that this folder holds; else empty.
std::filesystem::path recipe_file_of(const std::filesystem::path& path);

/// The recipe if `path` is one or is a folder that holds one, else `path` with default options.
Recipe recipe_for(const std::filesystem::path& path);

}  // namespace feldspar
