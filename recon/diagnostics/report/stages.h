#pragma once

#include <map>
#include <optional>

#include "recon/diagnostics/report/run_report.h"

namespace feldspar {

enum class StageKind { start_up, estimate, input, filter, transfer, compute, output, check };

StageKind stage_kind(Stage stage);
std::optional<Stage> stage_named(std::string_view name);

/// Wall time, dealt out to the stages. Stages overlap, so their busy times add up to more than the
/// wall time; each moment goes to the stage that the others wait for: to computing if any is going
/// on, and else to the busiest of the stages at work.
struct WallShares {
  std::map<Stage, double> stage_s;
  double unaccounted_s = 0;

  /// With its steps, in a detailed profile.
  double of(Stage stage) const;
  double of(StageKind kind) const;
};

WallShares wall_shares(const Profile& profile);

/// False if the spans are missing, were cut short, or disagree with the totals.
bool timeline_is_whole(const Profile& profile);

double busy_s(const Profile& profile, StageKind kind);

/// One line of the stage table, for the terminal, the panel and CSV alike.
struct StageRow {
  std::string name;
  std::string detail;  ///< Says what is fused, and what a start-up stage does.
  std::optional<Stage> stage;
  StageTotal total;
  double wall_s = 0;  ///< See WallShares.
  double wall_share = 0;
  std::optional<double> rate;
  std::string_view rate_unit;  ///< "B/s", "px/s" or "UPS" (voxel updates a second).
  std::optional<double> ceiling_share;
  std::string_view ceiling_name;
};

std::vector<StageRow> stage_rows(const RunReport& report);

}  // namespace feldspar
