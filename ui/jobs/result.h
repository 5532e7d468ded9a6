#pragma once

#include <QString>
#include <filesystem>
#include <optional>

#include "recon/core/profile.h"
#include "recon/io/recipe.h"
#include "recon/io/volume_source.h"

namespace feldspar {

/// A volume that was reconstructed or opened.
struct Result {
  QString name;
  /// Empty if it went straight to `file`.
  VolumeSource volume;
  Frame frame = Frame::axis_z;
  std::filesystem::path file;  ///< Empty if it is in memory alone.
  /// With estimates as numbers, so that it makes this volume again.
  std::optional<Recipe> recipe;
  std::optional<Profile> profile;
  /// `file` is only a copy that keeps it safe, and goes when the window closes.
  bool rescued = false;

  bool exported() const { return !file.empty() && !rescued; }
};

/// What to call a scan and the files made from it: "bone" for bone/projections or bone.xtekct.
QString scan_name(const std::filesystem::path& scan);

}  // namespace feldspar
