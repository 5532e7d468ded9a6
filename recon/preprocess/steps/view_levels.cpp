#include <fmt/format.h>

#include "recon/base/error.h"
#include "recon/base/parallel.h"
#include "recon/base/statistics.h"
#include "recon/options/option_binding.h"
#include "recon/preprocess/projection_step.h"

namespace feldspar {
namespace {

constexpr int sampled_rows = 16;
constexpr int cells_per_row = 64;
// Nothing darker than this is taken for air.
constexpr float dimmest_air = 0.6F;

/// Mean transmissions of short stretches of a view's rows.
using Cells = std::vector<float>;

Cells cells_of(const ProjectionSource& source, const Intensity& intensity, int view) {
  const StackLayout layout = source.layout();
  const int count = std::min(sampled_rows, layout.rows);
  std::vector<int> rows(count);
  for (int i = 0; i < count; ++i) rows[i] = (2 * i + 1) * layout.rows / (2 * count);
  const Image integrals = intensity.read_chosen_rows(source, view, rows);
  const int per_row = std::min(cells_per_row, layout.columns);
  Cells cells;
  for (int row = 0; row < count; ++row) {
    for (int cell = 0; cell < per_row; ++cell) {
      const int first = cell * layout.columns / per_row;
      const int end = (cell + 1) * layout.columns / per_row;
      float sum = 0;
      for (int column = first; column < end; ++column)
        sum += std::exp(-std::clamp(integrals.at(column, row), -20.0F, 20.0F));
      cells.push_back(sum / static_cast<float>(end - first));
    }
  }
  return cells;
}

/// Follows the cells that the object leaves free in nearly every view. Each is compared with its
/// own usual level, so that uneven lighting does not count.
std::vector<float> air_levels(const std::vector<Cells>& views) {
  std::vector<float> brightest;
  brightest.reserve(views.size());
  for (const Cells& cells : views) brightest.push_back(quantile(cells, 0.97));
  if (quantile(brightest, 0.5) < dimmest_air) return {};

  std::vector<std::size_t> free_cells;
  std::vector<float> usual;
  std::vector<float> course(views.size());
  for (std::size_t cell = 0; cell < views.front().size(); ++cell) {
    for (std::size_t view = 0; view < views.size(); ++view)
      course[view] = views[view][cell] / brightest[view];
    if (quantile(course, 0.05) < 0.92F) continue;
    free_cells.push_back(cell);
    usual.push_back(quantile(course, 0.5));
  }
  if (free_cells.size() < 4) return brightest;

  const float usual_air = quantile(usual, 0.5);
  std::vector<float> levels;
  std::vector<float> ratios(free_cells.size());
  for (const Cells& cells : views) {
    for (std::size_t i = 0; i < ratios.size(); ++i) ratios[i] = cells[free_cells[i]] / usual[i];
    levels.push_back(usual_air * quantile(ratios, 0.5));
  }
  return levels;
}

/// Cells enter gradually as they darken, so that the mean does not jump from view to view.
float mean_behind_object(const Cells& cells, float air) {
  float sum = 0;
  float weights = 0;
  for (const float cell : cells) {
    const float weight = std::clamp((0.9F - cell / air) / 0.1F, 0.0F, 1.0F);
    sum += weight * cell;
    weights += weight;
  }
  return sum / std::max(weights, 1.0F);
}

/// How bright each view is, as transmission.
struct ViewLevels {
  std::vector<float> air;  ///< Empty if the object hides all air.
  std::vector<float> behind_object;
};

/// Reads a few rows of every view.
ViewLevels view_levels(const ProjectionSource& source, const Intensity& intensity,
                       const std::stop_token& stop) {
  std::vector<Cells> views(source.layout().views);
  parallel_for(std::ssize(views), [&](std::int64_t view) {
    throw_if_stopped(stop);
    views[view] = cells_of(source, intensity, static_cast<int>(view));
  });
  ViewLevels levels{.air = air_levels(views)};
  for (std::size_t view = 0; view < views.size(); ++view) {
    levels.behind_object.push_back(
        mean_behind_object(views[view], levels.air.empty() ? 1 : levels.air[view]));
  }
  return levels;
}

struct LevelOptions {
  bool drift = false;
  double scatter_percent = 0;

  bool operator==(const LevelOptions&) const = default;
};

void level_views(StepInput& input) {
  const auto& options = input.job.options.of<LevelOptions>();
  if (!options.drift && options.scatter_percent == 0) return;
  const ViewLevels& levels = input.measure(
      [&] { return view_levels(*input.job.projections, input.intensity(), input.stop); });
  const bool drift = options.drift && !levels.air.empty();
  input.tables.views.resize(levels.behind_object.size());
  for (std::size_t view = 0; view < levels.behind_object.size(); ++view) {
    const float air = drift ? levels.air[view] : 1;
    const float behind = std::min(levels.behind_object[view] / air, 1.0F);
    input.tables.views[view].drift = -std::log(air);
    input.tables.views[view].scatter = static_cast<float>(options.scatter_percent / 100) * behind;
  }
  if (drift) {
    const auto [least, most] = std::ranges::minmax(levels.air);
    input.job.notes.push_back(
        {Severity::info, "drift",
         fmt::format("Air ranged from {:.1f}% to {:.1f}% of the open beam; each view is levelled.",
                     100 * least, 100 * most)});
  } else if (options.drift) {
    input.job.notes.push_back({Severity::warning, "drift",
                               "Drift is not corrected, as no air was found beside the object. If "
                               "there is some, check the open-beam level."});
  }
}

}  // namespace

ProjectionStep level_step() {
  return {.phase = ProjectionStep::Phase::pixel,
          .options = in_group("corrections",
                              {option(&LevelOptions::drift, "drift", "Intensity drift",
                                      "Corrects changes in the beam's brightness, by normalising "
                                      "each view to the air beside the object."),
                               option(&LevelOptions::scatter_percent, "scatter", "Scatter",
                                      "Subtracts uniform scatter from each view, as this "
                                      "percentage of the mean signal behind the object; 0 is off.",
                                      {.unit = "%", .minimum = 0, .maximum = 80})}),
          .apply = level_views,
          .needs_all_views = true};
}

}  // namespace feldspar
