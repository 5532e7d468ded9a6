#include "ui/session/models/scan_model.h"

#include "recon/base/text.h"
#include "recon/io/open_scan.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/undo_history.h"
#include "ui/session/jobs/regions.h"

namespace feldspar {

namespace fs = std::filesystem;

OpenedScan ScanModel::settings() const {
  return {.recipe = opened_.recipe,
          .file_options = opened_.file_options,
          .folder_options = opened_.folder_options};
}

void ScanModel::record(const OpenedScan& before, const QString& what, Edit edit) {
  history_.record({.name = what,
                   .undo = [this, before] { restore(before); },
                   .redo = [this, after = settings()] { restore(after); },
                   .merges = edit == Edit::step});
}

void ScanModel::restore(const OpenedScan& settings) {
  switcher_.drop();
  if (same_scan(settings.recipe.scan, recipe().scan)) {
    opened_.file_options = settings.file_options;
    return apply(settings.recipe.options);
  }
  switcher_.start(
      [settings](const std::stop_token&) {
        OpenedScan opened = settings;
        opened.scan = open_scan(settings.recipe.scan, settings.recipe.options);
        return opened;
      },
      [this](OpenedScan opened) { adopt(std::move(opened)); },
      [this](const Failure& failure) { Q_EMIT failed(failure); });
}

void ScanModel::set_scan(OpenedScan opened) {
  switcher_.drop();
  const OpenedScan before = settings();
  adopt(std::move(opened));
  if (!before.recipe.scan.empty()) record(before, "Open " + scan_name(recipe().scan));
}

void ScanModel::adopt(OpenedScan opened) {
  if (has_scan()) earlier_.insert(earlier_.begin(), settings());
  opened_ = std::move(opened);
  std::erase_if(earlier_, [this](const OpenedScan& each) {
    return same_scan(each.recipe.scan, recipe().scan);
  });
  facts_ = describe(scan(), options());
  set_plan(nullptr);
  Q_EMIT scan_opened();
  set_files(scan());
}

void ScanModel::return_to(const fs::path& scan) {
  switcher_.drop();
  for (const OpenedScan& earlier : earlier_) {
    if (same_scan(earlier.recipe.scan, scan)) return restore(earlier);
  }
}

std::vector<fs::path> ScanModel::earlier_scans() const {
  std::vector<fs::path> scans(earlier_.size());
  std::ranges::transform(earlier_, scans.begin(),
                         [](const OpenedScan& each) { return each.recipe.scan; });
  return scans;
}

std::vector<Recipe> ScanModel::recipes() const {
  std::vector<Recipe> all;
  if (has_scan()) all.push_back(recipe());
  std::ranges::transform(earlier_, std::back_inserter(all), &OpenedScan::recipe);
  return all;
}

void ScanModel::start_afresh(std::span<const OpenedScan> earlier) {
  switcher_.drop();
  adopt({});
  earlier_.assign(earlier.begin(), earlier.end());
  Q_EMIT options_changed();
}

void ScanModel::set_files(Scan scan) {
  opened_.scan = std::move(scan);
  facts_ = describe(opened_.scan, options());
  Q_EMIT files_changed();
  Q_EMIT options_changed();
}

void ScanModel::set_plan(std::shared_ptr<const Job> job, Plan plan) {
  job_ = std::move(job);
  plan_ = std::move(plan);
  Q_EMIT plan_changed();
}

void ScanModel::set_option(const OptionSpec& spec, const OptionValue& value, Edit edit) {
  const auto* text = std::get_if<std::string>(&value);
  Options changed = options();
  if (value == OptionValue{} || (text != nullptr && trimmed(*text).empty())) {
    spec.store(changed, spec.get(first_options()));
  } else {
    feldspar::set_option(changed, spec, value);
  }
  // The central row is estimated only along with the offset, and a nudge must not lose it.
  if (options().axis_offset_px.automatic && changed.axis_offset_px.value && job() &&
      job()->facts.central_row_px->from == Provenance::estimated)
    changed.central_row_px = job()->options.central_row_px;
  if (changed.spacing_mm != options().spacing_mm) keep_region(changed);
  if (changed == options()) return;
  const OpenedScan before = settings();
  apply(changed);
  record(before, qt_text(spec.label), edit);
}

/// Size counts voxels, so other voxels would otherwise cover another box.
void ScanModel::keep_region(Options& changed) {
  const std::optional<Grid> present = region_grid(options());
  if (!present) return;
  const auto known = std::ranges::find(roundings_, *present, &std::pair<Grid, Grid>::first);
  const Grid region = known != roundings_.end() ? known->second : *present;
  const auto typed = changed.spacing_mm;
  const Grid rounded =
      with_spacing(region, typed ? Vec3{(*typed)[0], (*typed)[1], (*typed)[2]}
                                 : make_job(scan(), whole_field(changed)).grid.spacing);

  roundings_.emplace(roundings_.begin(), rounded, region);
  set_grid(changed, rounded);
}

void ScanModel::set_options(const Options& options, const QString& what) {
  if (options == this->options()) return;
  const OpenedScan before = settings();
  apply(options);
  record(before, what);
}

std::vector<const OptionSpec*> ScanModel::missing() const {
  std::vector<const OptionSpec*> specs;
  if (!has_scan()) return specs;
  if (scan().format.empty() && !scan().projections) return {find_option("raw-layout")};
  for (const std::string_view name : missing_options(facts_)) {
    // A geometry file is read once the pitch is known, and typed distances would override it.
    const bool in_file =
        !recipe().options.geometry_file.empty() && !facts_.pixel_mm && name != "pixel";
    if (!in_file) specs.push_back(find_option(name));
  }
  return specs;
}

void ScanModel::apply(const Options& options) {
  opened_.recipe.options = options;
  facts_ = describe(scan(), options);
  Q_EMIT options_changed();
}

}  // namespace feldspar
