#pragma once

#include "ui/session/jobs/result.h"

namespace feldspar {

inline constexpr const char* project_extension = ".feldspar";

/// A project's folder now and when it was saved. What lay within has moved along, and the rest may
/// have stayed.
struct Places {
  std::filesystem::path now, then;
  std::filesystem::path data;  ///< Its data folder now, which may have been renamed with it.

  std::filesystem::path find(const std::filesystem::path& path) const;
  Recipe find(Recipe recipe) const;
  bool operator==(const Places&) const = default;
};

/// What a project file holds.
struct Project {
  struct Entry {
    QString name;
    std::filesystem::path file;
    Frame frame = Frame::axis_z;
    QStringList warnings;
    Inspection inspection;
    std::optional<ViewState> view;
    std::vector<Measurement> measurements;
    /// Of the file's voxels when it was saved; see fingerprint_of().
    std::string fingerprint;
    int labels = -1;  ///< The entry that is shown over it.

    bool operator==(const Entry&) const = default;
  };

  /// The open one first.
  std::vector<Recipe> scans;
  std::vector<Entry> results;
  int current = -1;
  Places places;  ///< Of one that was loaded.

  bool operator==(const Project&) const = default;
};

/// Beside the file, for its recipes and measurements, and for volumes that have no other file.
std::filesystem::path data_folder_of(const std::filesystem::path& project);

/// From three slices, so that it is quick, and survives copying. Empty if the file cannot be read.
std::string fingerprint_of(const std::filesystem::path& volume);

void save_project(const std::filesystem::path& file, const Project& project);

/// A recipe or list of measurements that cannot be read goes into `problems`.
Project load_project(const std::filesystem::path& file, std::vector<Error>& problems);

/// For the session's file.
std::string inspection_json(const Inspection& inspection);
Inspection inspection_from_json(const std::string& text);

}  // namespace feldspar
