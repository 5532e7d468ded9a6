#pragma once

#include <QStringList>
#include <optional>
#include <string>

#include "ui/session/jobs/runner.h"

namespace feldspar {

/// How a queue treats its scans.
struct BatchSettings {
  /// Whoever starts the queue is to make the open scan's recipe the `pattern`.
  bool like_open_scan = false;
  /// A recipe whose way of working every scan gets: filter, corrections, voxel type. With neither
  /// this nor `template_file`, each scan keeps its own.
  std::optional<Recipe> pattern;
  std::filesystem::path template_file;
  /// Scans that state no distances or pixel size take the template's geometry.
  bool lend_geometry = false;
  /// Empty puts each volume beside its scan.
  std::filesystem::path folder;
  std::string extension = ".mha";

  bool operator==(const BatchSettings&) const = default;
};

struct QueueItem {
  enum class State { waiting, running, done, failed };

  std::filesystem::path scan;
  State state = State::waiting;
  std::filesystem::path output;  ///< Empty until its first run begins.
  QString detail;                ///< Progress, the time taken, or cause and remedy.
  QStringList warnings;          ///< Of the volume, once it is done.
  bool again = false;            ///< Also if its folder's summary has a volume of it.
  bool has_namesake = false;

  /// The scan's, after that of its parent if it has a namesake.
  QString name() const;
  bool operator==(const QueueItem&) const = default;
};

/// Where a scan's volume and the summary go.
std::filesystem::path batch_folder(const std::filesystem::path& scan,
                                   const BatchSettings& settings);

/// Opens the scan, writes it to a file named after it, and enters that in the folder's summary. It
/// never replaces a file. The item's output is continued if the settings still lead there. If the
/// summary has a volume of the scan as it is now, the result is that file, with no profile.
RunRequest batch_request(const QueueItem& item, const BatchSettings& settings);

}  // namespace feldspar
