#include "recon/analysis/quality/report/scan_warnings.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "recon/base/error.h"
#include "recon/check/movement.h"
#include "recon/check/scan_faults.h"

namespace feldspar {
namespace {

constexpr int sampled_views = 12;
/// Of a view's pixels; a detector's dead and hot pixels stay below it.
constexpr double least_share = 0.002;
constexpr double least_transmission = 0.01;

double starved_share(const Image& line_integrals) {
  const auto starved = [](float value) { return value > -std::log(least_transmission); };
  return 1.0 * std::ranges::count_if(line_integrals.pixels, starved) / line_integrals.pixels.size();
}

}  // namespace

Notes scan_warnings(const Job& job, const Survey& survey, const std::stop_token& stop) {
  const StackLayout layout = job.projections->layout();
  const int samples = std::min(sampled_views, layout.views);
  const bool measured = job.facts.input_kind->value != InputKind::line_integrals;
  double starved = 0;
  for (int sample = 0; measured && sample < samples; ++sample) {
    throw_if_stopped(stop);
    starved = std::max(starved,
                       starved_share(line_integrals(job, survey, sample * layout.views / samples)));
  }

  Notes notes;
  std::ranges::copy_if(job.notes, std::back_inserter(notes),
                       [](const Note& note) { return note.severity == Severity::warning; });
  if (starved > least_share) {
    notes.push_back(
        {Severity::warning, "photon-starvation",
         fmt::format(
             "Up to {:.3g}% of a view's pixels get under {:g}% of the beam, which causes "
             "noisy streaks. Raise the voltage, or tilt the object to shorten its longest path.",
             100 * starved, 100 * least_transmission)});
  }
  if (const auto note = few_views_note(job, 2); note && std::ranges::count(notes, *note) == 0)
    notes.push_back(*note);
  if (const std::optional<Note> note = movement_note(job, survey)) notes.push_back(*note);
  return notes;
}

}  // namespace feldspar
