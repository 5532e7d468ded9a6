#pragma once

#include <filesystem>
#include <stop_token>
#include <variant>
#include <vector>

#include "recon/catalogue/option_table.h"
#include "recon/io/recipes/recipe.h"
#include "recon/scan/scan.h"
#include "ui/session/jobs/result.h"

namespace feldspar {

struct OpenedScan {
  Scan scan;
  Recipe recipe;
  /// What the recipe that was opened says, before any flag or edit.
  Options file_options;
  /// What the recipe in the scan's own folder says; the command line starts from it.
  Options folder_options;
  /// The recipe's options are those that were typed when the folder was last open.
  bool remembered = false;
};

struct Setting {
  const OptionSpec* spec = nullptr;
  OptionValue value;
};

enum class OpenAs { either, scan, volume };

using Input = std::variant<OpenedScan, Result>;

Recipe recipe_with(const std::filesystem::path& path, const std::vector<Setting>& settings);

/// Opens a scan or its recipe, with `settings` on top.
OpenedScan open_scan_with(const std::filesystem::path& path,
                          const std::vector<Setting>& settings = {});

/// Opens the scan of a recipe that is no file of the user's.
OpenedScan reopen_scan(const Recipe& recipe);

/// A volume with its recipe. It stays on disk if it is too large for memory, or for the limit.
Result open_result(const std::filesystem::path& path,
                   std::optional<std::int64_t> memory_limit_bytes = {},
                   const std::stop_token& stop = {});

/// Nothing in a 3D image says whether it holds projections or slices. `either` takes it for a
/// volume unless a geometry comes with it or is among the settings.
Input open_input(const std::filesystem::path& path, OpenAs as,
                 const std::vector<Setting>& settings = {},
                 std::optional<std::int64_t> memory_limit_bytes = {},
                 const std::stop_token& stop = {});

/// Simulates the demo scan, unless it is there already. `folder` is for it alone.
void ensure_demo_scan(const std::filesystem::path& folder, const std::stop_token& stop = {});

}  // namespace feldspar
