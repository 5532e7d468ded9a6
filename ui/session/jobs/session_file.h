#pragma once

#include <vector>

#include "ui/session/jobs/batch.h"

namespace feldspar {

/// What a window would lose if it died.
struct SessionState {
  struct StoredResult {
    QString name;
    std::filesystem::path file;
    bool rescued = false;
    QStringList warnings;
    std::optional<Inspection> inspection;

    bool operator==(const StoredResult&) const = default;
  };

  /// The open scan, with its settings.
  std::optional<Recipe> scan;
  std::optional<FileRun> run;
  /// Without the pattern, which each start takes afresh.
  BatchSettings queue_settings;
  std::vector<QueueItem> queue;
  std::vector<StoredResult> results;

  bool empty() const { return !scan && !run && queue.empty() && results.empty(); }
  bool operator==(const SessionState&) const = default;
};

/// "session.json" and the recipes that it names. Each is replaced in one step, and that one last.
void save_session(const std::filesystem::path& folder, const SessionState& state);

/// Empty if nothing was saved there. Throws if it is damaged, or of a later release.
SessionState load_session(const std::filesystem::path& folder);

}  // namespace feldspar
