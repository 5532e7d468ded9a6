#pragma once

#include <filesystem>

#include "recon/diagnostics/report/run_report.h"

namespace feldspar {

/// This user's recent runs, a profile each, and the latest probes. Several programs may share the
/// folder. It is a convenience, so one that cannot be read or written is empty, and never an error.
class History {
 public:
  static constexpr std::size_t most_runs = 100;

  struct Entry {
    std::filesystem::path file;
    std::string recorded_at;
    std::string job;  ///< Equal for runs that should take equally long; "failed" for no result.
    double wall_s = 0;
  };

  explicit History(std::filesystem::path folder = state_folder()) : folder_(std::move(folder)) {}

  /// The newest first.
  std::vector<Entry> entries() const;
  /// The scan's path goes into a file beside the profile, which users pass on and so names nobody.
  void add(const RunReport& report, const std::string& scan = {}) const;
  /// Empty if it was not kept.
  static std::string scan_of(const Entry& entry);
  /// Empty until the same job has run twice.
  std::optional<UsualRun> usual_run(const RunReport& report) const;

  Ceilings ceilings() const;
  void keep(const Ceilings& ceilings) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace feldspar
