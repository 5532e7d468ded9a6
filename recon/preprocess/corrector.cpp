#include "recon/preprocess/corrector.h"

#include <fmt/ranges.h>

#include "recon/options/option_table.h"
#include "recon/preprocess/steps/denoise.h"
#include "recon/preprocess/steps/rings.h"

namespace feldspar {
namespace {

// Times the noise, at strength 1.
constexpr double denoising_reach = 3;

/// Such as "rings 3", for every correction and reduction that is on.
std::vector<std::string> active_corrections(const Job& job) {
  std::vector<std::string> names;
  for (const OptionSpec& spec : option_table()) {
    const bool listed = spec.group == "corrections" || spec.group == "reduce" || spec.name == "pad";
    if (!listed || spec.get(job.options) == spec.get(Options{})) continue;
    const std::string value = option_text(job.options, spec);
    if (value == "0") continue;
    names.push_back(spec.type == OptionType::boolean ? std::string(spec.name)
                                                     : fmt::format("{} {}", spec.name, value));
  }
  if (job.late_flats) names.emplace_back("flat-after");
  if (!job.options.shifts_file.empty()) names.emplace_back("shifts");
  return names;
}

std::vector<float> flat_change(const Intensity& intensity, const Image& late_flat) {
  const IntensityModel model = intensity.model();
  std::vector<float> change;
  change.reserve(late_flat.pixels.size());
  for (int row = 0; row < late_flat.rows; ++row) {
    const float* stored = &late_flat.pixels[static_cast<std::size_t>(row) * late_flat.columns];
    for (int column = 0; column < late_flat.columns; ++column) {
      change.push_back(-line_integral(model, stored, column, row));
    }
  }
  return change;
}

}  // namespace

bool has_corrections(const Job& job) { return !active_corrections(job).empty(); }

void Corrector::correct(Job& job, const Survey& survey, const std::stop_token& stop) {
  const std::vector<std::string> names = active_corrections(job);
  if (names.empty()) return;
  job.notes.push_back(
      {Severity::info, "corrections", fmt::format("Corrections: {}.", fmt::join(names, "; "))});

  const auto tables = std::make_shared<CorrectionTables>();
  job.corrections = tables;
  const Options& options = job.options;
  Pass pass{job, survey, stop, *tables, pixel_options(options), job.projections};
  pass.key.i0 = options.i0;
  if (options.bad_pixels) repair_bad_pixels(pass);
  if (job.late_flats && job.facts.input_kind->value == InputKind::counts) blend_flats(pass);
  // The rings wait, so that a change of their width does not have every view levelled again.
  std::vector<float> rings = options.ring_width_px > 0 ? find_rings(pass) : std::vector<float>{};
  if (options.drift || options.scatter_percent > 0) level_views(pass);
  tables->rings = std::move(rings);
  tables->polynomial.assign(options.polynomial.begin(), options.polynomial.end());
  tables->hardening = static_cast<float>(options.beam_hardening.value.value_or(0));
  if (options.denoise > 0) denoise(pass);
}

const MeanView& Corrector::mean(const Pass& pass) {
  return mean_.get(pixel_options(pass.job.options), [&] {
    return mean_view(*pass.unrepaired, pass.job.facts.input_kind->value, pass.stop);
  });
}

void Corrector::repair_bad_pixels(Pass& pass) {
  pass.key.bad_pixels = true;
  const auto& repairs =
      repairs_.get(pass.key, [&] { return find_bad_pixels(mean(pass), pass.intensity().model()); });
  pass.tables.repairs = repairs;
  pass.job.projections = repaired(pass.job.projections, repairs);
  pass.job.notes.push_back(
      {Severity::info, "bad-pixels",
       fmt::format("Bad pixels filled from their neighbours: {}.", repairs.size())});
}

void Corrector::blend_flats(Pass& pass) {
  pass.tables.flat_change = flat_change_.get(pass.key, [&] {
    return flat_change(pass.intensity(), repaired(pass.survey.late_flat, pass.tables.repairs));
  });
  const auto last_view = static_cast<float>(std::max(1, pass.job.facts.views->value - 1));
  for (const int view : pass.job.kept_views) {
    pass.tables.views.push_back({.late_share = static_cast<float>(view) / last_view});
  }
}

const std::vector<float>& Corrector::find_rings(const Pass& pass) {
  Options key = pass.key;
  key.ring_width_px = pass.job.options.ring_width_px;
  return rings_.get(key, [&] {
    const int middle_view = static_cast<int>(pass.job.kept_views.size() / 2);
    const Image stored = repaired(mean(pass).steady, pass.tables.repairs);
    return ring_map(pass.intensity().line_integrals(stored, middle_view), key.ring_width_px,
                    pass.stop);
  });
}

void Corrector::level_views(Pass& pass) {
  const ViewLevels& levels = levels_.get(
      pass.key, [&] { return view_levels(*pass.job.projections, pass.intensity(), pass.stop); });
  const Options& options = pass.job.options;
  const bool drift = options.drift && !levels.air.empty();
  pass.tables.views.resize(levels.behind_object.size());
  for (std::size_t view = 0; view < levels.behind_object.size(); ++view) {
    const float air = drift ? levels.air[view] : 1;
    const float behind = std::min(levels.behind_object[view] / air, 1.0F);
    pass.tables.views[view].drift = -std::log(air);
    pass.tables.views[view].scatter = static_cast<float>(options.scatter_percent / 100) * behind;
  }
  if (drift) {
    const auto [least, most] = std::ranges::minmax(levels.air);
    pass.job.notes.push_back(
        {Severity::info, "drift",
         fmt::format("Air ranged from {:.1f}% to {:.1f}% of the open beam; each view is levelled.",
                     100 * least, 100 * most)});
  } else if (options.drift) {
    pass.job.notes.push_back({Severity::warning, "drift",
                              "Drift is not corrected, as no air was found beside the object. If "
                              "there is some, check the open-beam level."});
  }
}

void Corrector::denoise(Pass& pass) {
  Job& job = pass.job;
  const float noise = noise_.get(pass.key, [&] {
    Job uncorrected = job;
    uncorrected.corrections = nullptr;
    return noise_in_air(
        line_integrals(uncorrected, pass.survey, static_cast<int>(job.kept_views.size() / 2)));
  });
  job.projections = denoised(job.projections, pass.intensity(),
                             static_cast<float>(denoising_reach * job.options.denoise * noise));
  job.corrections = std::make_shared<CorrectionTables>(CorrectionTables{.applied_by_source = true});
}

}  // namespace feldspar
