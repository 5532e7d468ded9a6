#include "ui/session/jobs/batch.h"

#include "recon/batch/batch.h"
#include "recon/io/scan_files.h"
#include "recon/io/writers/volume_writer.h"
#include "recon/run/recipe_template.h"
#include "ui/kit/qt_text.h"

namespace feldspar {
namespace {

namespace fs = std::filesystem;

fs::path unused_output(const QueueItem& item, const BatchSettings& settings) {
  const fs::path folder = batch_folder(item.scan, settings);
  for (int number = 1;; ++number) {
    const QString suffix = number == 1 ? "" : "-" + QString::number(number);
    fs::path file =
        folder / std_path(item.name() + "-volume" + suffix + qt_text(settings.extension));
    const bool taken = fs::exists(file) || fs::exists(recipe_path_for(file));
    if (!taken && (file == item.output || !resumable_share(file))) return file;
  }
}

/// The volume that an earlier queue or batch has made.
std::optional<Result> kept_result(const fs::path& scan, const BatchSettings& settings) {
  const fs::path folder = batch_folder(scan, settings);
  try {
    if (!fs::exists(folder / "summary.json")) return std::nullopt;
    const std::string stamp = stamp_of_scan(scan, folder);
    const BatchEntry entry = BatchSummary(folder).entry_for(scan, stamp);
    const fs::path file = folder / to_path(entry.volume);
    if (!entry.volume.ends_with(settings.extension) || !fs::exists(file) ||
        entry.folder_stamp != stamp)
      return std::nullopt;
    return Result{.file = file,
                  .recipe = load_recipe(recipe_path_for(file)),
                  .warnings = qt_texts(entry.warnings)};
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Returns why the summary could not be written, which must not cost a volume; else nothing.
QString enter_in_summary(const fs::path& scan, const fs::path& folder,
                         const std::function<void(BatchEntry&)>& describe) {
  try {
    BatchSummary summary(folder);
    const BatchEntry known = summary.entry_for(scan, stamp_of_scan(scan, folder));
    BatchEntry entry{.name = known.name, .scan = known.scan, .finished_at = utc_now()};
    describe(entry);
    summary.enter(entry);
    summary.save();
    return {};
  } catch (const Error& error) {
    return "The summary was not written. " + qt_text(error.what());
  }
}

Result summarised(const QueueItem& item, const BatchSettings& settings,
                  const std::function<Result()>& run) {
  if (auto kept = item.again ? std::nullopt : kept_result(item.scan, settings)) return *kept;
  const fs::path folder = batch_folder(item.scan, settings);
  const std::string stamp = stamp_of_scan(item.scan, folder);
  std::error_code reported_by_the_run;
  fs::create_directory(folder, reported_by_the_run);
  Result result;
  try {
    result = run();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::interrupted && fs::is_directory(folder)) {
      enter_in_summary(item.scan, folder, [&](BatchEntry& entry) {
        entry.error = fmt::format("{} {}", error.what(), error.remedy());
      });
    }
    throw;
  }
  const QString problem = enter_in_summary(item.scan, folder, [&](BatchEntry& entry) {
    describe_volume(result.file, entry);
    entry.seconds = result.profile->wall_s;
    entry.views = result.profile->workload.views;
    entry.folder_stamp = stamp;
  });
  if (!problem.isEmpty()) result.warnings << problem;
  return result;
}

}  // namespace

QString QueueItem::name() const {
  return (has_namesake ? scan_name(scan.parent_path()) + '-' : "") + scan_name(scan);
}

fs::path batch_folder(const fs::path& scan, const BatchSettings& settings) {
  return settings.folder.empty() ? fs::absolute(scan).parent_path() : settings.folder;
}

RunRequest batch_request(const QueueItem& item, const BatchSettings& settings) {
  const fs::path& scan = item.scan;
  const auto open = [scan, settings] {
    OpenedScan opened = open_scan_with(scan);
    const auto pattern =
        settings.template_file.empty() ? settings.pattern : load_recipe(settings.template_file);
    if (pattern) apply_template(*pattern, settings.lend_geometry, opened.scan, opened.recipe);
    opened.recipe.output.resume = true;
    return opened;
  };
  return {.open = open,
          .output = [=] { return unused_output(item, settings); },
          .around = std::bind_front(summarised, item, settings)};
}

}  // namespace feldspar
