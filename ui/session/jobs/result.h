#pragma once

#include <QString>
#include <QStringList>
#include <filesystem>
#include <optional>

#include "recon/base/profile.h"
#include "recon/io/recipes/recipe.h"
#include "recon/io/volumes/volume_source.h"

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
  /// Why the volume may be wrong, in the engine's words.
  QStringList warnings;
  int id = 0;              ///< Given by the list of results.
  std::string file_stamp;  ///< Of `file`, when it was known to hold this volume.

  bool exported() const { return !file.empty() && !rescued; }
  bool is_of(const std::filesystem::path& scan) const;
};

/// What to call a scan and the files made from it: "bone" for bone/projections or bone.xtekct.
QString scan_name(const std::filesystem::path& scan);

bool same_scan(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace feldspar
