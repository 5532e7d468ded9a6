#include "recon/analysis/quality/report/scan_warnings.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "recon/analysis/quality/movement.h"
#include "recon/base/error.h"

namespace feldspar {
namespace {

constexpr int sampled_views = 12;
/// Of a view's pixels; a detector's dead and hot pixels stay below it.
constexpr double least_share = 0.002;
constexpr double least_transmission = 0.01;

/// The means of the columns over the middle half of the rows, clear of the table and its chuck.
std::vector<double> middle_profile(const Image& image) {
  const int first = image.rows / 4, end = image.rows - first;
  std::vector<double> profile(image.columns);
  for (int row = first; row < end; ++row) {
    for (int column = 0; column < image.columns; ++column) {
      profile[column] += image.at(column, row) / (end - first);
    }
  }
  return profile;
}

/// An open-beam level taken from such images makes their edges look like air, but not flat.
bool starts_in_object(std::span<const double> profile, bool air_is_zero) {
  const std::size_t strip = std::max<std::size_t>(1, profile.size() / 100);
  if (profile.size() < 4 * strip) return false;
  const auto mean_from = [&](std::size_t first) {
    return std::reduce(&profile[first], &profile[first + strip]) / strip;
  };
  const double peak = std::ranges::max(profile);
  const double edge = mean_from(0), rise = mean_from(strip) - edge;
  return (air_is_zero && edge > std::max(0.03, 0.15 * peak)) ||
         rise > std::max(0.002, 0.012 * peak);
}

bool is_truncated(const Image& line_integrals, bool offset_detector, bool air_is_zero) {
  std::vector<double> profile = middle_profile(line_integrals);
  const bool left = starts_in_object(profile, air_is_zero);
  std::ranges::reverse(profile);
  const bool right = starts_in_object(profile, air_is_zero);
  // An offset detector's short side is meant to end inside the object.
  return offset_detector ? left && right : left || right;
}

/// Detectors top out just below a power of two, which need not be their files' own limit: 4095 for
/// 12 bits, or 65280 for 8 bits shifted into 16.
double saturated_share(const Image& stored) {
  const float top = std::ranges::max(stored.pixels);
  if (!(top >= 255) || top < 0.995 * std::bit_ceil(static_cast<std::uint64_t>(top) + 1)) return 0;
  return 1.0 * std::ranges::count(stored.pixels, top) / stored.pixels.size();
}

double starved_share(const Image& line_integrals) {
  const auto starved = [](float value) { return value > -std::log(least_transmission); };
  return 1.0 * std::ranges::count_if(line_integrals.pixels, starved) / line_integrals.pixels.size();
}

void warn_of_few_views(const Job& job, Notes& notes) {
  const Grid grid = kernel_grid(job);
  const double across =
      std::min<double>(2 * job.coverage.field_radius_mm / grid.spacing.x,
                       job.geometry.columns * (job.coverage.offset_detector ? 2 : 1));
  const double turn_share = job.coverage.short_scan ? job.coverage.arc_rad / (2 * pi) : 1;
  // With this many, neighbouring rays are a voxel apart at the rim, counting opposite ones.
  const double enough = pi / 2 * across * turn_share;
  if (job.geometry.views.size() >= enough / 2) return;
  notes.push_back(
      {Severity::warning, "few-views",
       fmt::format("{} views are too few for a field {:.0f} voxels across, so streaks "
                   "appear away from the axis. Take about {:.0f}, or use larger voxels.",
                   job.geometry.views.size(), across, enough)});
}

}  // namespace

Notes scan_warnings(const Job& job, const Survey& survey, const std::stop_token& stop) {
  const StackLayout layout = job.projections->layout();
  const int samples = std::min(sampled_views, layout.views);
  const bool measured = job.facts.input_kind->value != InputKind::line_integrals;
  int truncated = 0;
  double saturated = 0, starved = 0;
  for (int sample = 0; sample < samples; ++sample) {
    throw_if_stopped(stop);
    const int view = sample * layout.views / samples;
    const Image image = line_integrals(job, survey, view);

    if (measured) starved = std::max(starved, starved_share(image));
    if (layout.full_scale > 0) {
      saturated = std::max(saturated, saturated_share(read_image(*job.projections, view)));
    }
    // Saturated air is too dark, and would pass for a part of the object.
    truncated +=
        is_truncated(image, job.coverage.offset_detector, saturated <= least_share) ? 1 : 0;
  }

  Notes notes;
  const auto warn = [&](const char* id, std::string message) {
    notes.push_back({Severity::warning, id, std::move(message)});
  };
  if (truncated > 0) {
    warn(
        "truncation",
        fmt::format("The object reaches the side of the detector in {} of {} views examined, which "
                    "brightens the rim and shifts values. Lower the magnification, or set "
                    "truncation padding. If those sides are air, the open-beam level is too high.",
                    truncated, samples));
  }
  if (saturated > least_share) {
    warn("saturation", fmt::format("Up to {:.3g}% of a view's pixels are saturated, so thin parts "
                                   "fade and values read low. Shorten the exposure.",
                                   100 * saturated));
  }
  if (starved > least_share) {
    warn("photon-starvation",
         fmt::format(
             "Up to {:.3g}% of a view's pixels get under {:g}% of the beam, which causes "
             "noisy streaks. Raise the voltage, or tilt the object to shorten its longest path.",
             100 * starved, 100 * least_transmission));
  }
  warn_of_few_views(job, notes);
  if (const std::optional<Note> note = movement_note(job, survey)) notes.push_back(*note);
  return notes;
}

}  // namespace feldspar
