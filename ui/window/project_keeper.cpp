#include "ui/window/project_keeper.h"

#include <QDir>
#include <QRegularExpression>

#include "recon/io/open_scan.h"
#include "ui/kit/file_dialogs.h"
#include "ui/kit/qt_text.h"
#include "ui/pages/measure/measurements_model.h"
#include "ui/pages/volume/volume_page.h"
#include "ui/session/models/workspace.h"
#include "ui/window/main_window.h"
#include "ui/window/preferences.h"
#include "ui/window/recovery.h"

namespace feldspar {
namespace {

namespace fs = std::filesystem;

/// A volume in another project's folder is copied, so that each project can be moved by itself.
bool needs_a_file(const Result& result, const fs::path& data) {
  const fs::path folder = result.file.parent_path();
  const bool foreign = folder.extension() == data.extension() && !same_scan(folder, data);
  return !result.exported() || foreign;
}

fs::path unused_volume_file(const fs::path& data, const QString& name) {
  static const QRegularExpression unsafe(R"([^\w -]+)",
                                         QRegularExpression::UseUnicodePropertiesOption);
  const QString stem = QString(name).replace(unsafe, "_").left(60);
  for (int number = 1;; ++number) {
    fs::path file = data / std_path(stem + (number > 1 ? QString("-%1").arg(number) : "") + ".mha");
    if (!fs::exists(file) && !fs::exists(recipe_path_for(file))) return file;
  }
}

Project without_views(Project project) {
  for (Project::Entry& entry : project.results) {
    entry.view.reset();
    entry.fingerprint.clear();
  }
  std::ranges::sort(project.scans, {}, &Recipe::scan);
  project.current = -1;
  return project;
}

}  // namespace

struct ProjectKeeper::Opened {
  Project project;
  /// For each entry; with no volume if it could not be opened.
  std::vector<Result> results;
  std::vector<OpenedScan> scans;
  bool first_scan_is_open = false;
  std::vector<Error> problems;

  Opened(const fs::path& file, std::optional<std::int64_t> memory_limit_bytes,
         const std::stop_token& stop) {
    project = load_project(file, problems);
    const auto attempt = [&](const auto& open) {
      try {
        open();
      } catch (const Error& error) {
        throw_if_stopped(stop);
        problems.push_back(error);
      }
    };
    for (const Recipe& recipe : project.scans) {
      OpenedScan& scan = scans.emplace_back(OpenedScan{.recipe = recipe});
      attempt([&] { scan.file_options = scan.folder_options = recipe_for(recipe.scan).options; });
    }
    if (!scans.empty()) {
      attempt([&] {
        scans[0].scan = open_scan(scans[0].recipe.scan, scans[0].recipe.options);
        first_scan_is_open = true;
      });
    }
    for (const Project::Entry& entry : project.results) {
      Result& result = results.emplace_back();
      attempt([&] { result = open_result(entry.file, memory_limit_bytes, stop); });
      result.name = entry.name;
      result.frame = entry.frame;
      if (result.volume && !entry.fingerprint.empty() &&
          fingerprint_of(entry.file) != entry.fingerprint) {
        result.warnings.prepend(
            "Its file has been replaced since the project was saved, so measured values may "
            "differ.");
      } else {
        result.warnings = entry.warnings;
      }
      result.inspection = entry.inspection;
      result.view = entry.view;
      if (result.recipe) result.recipe = project.places.find(*result.recipe);
    }
  }
};

ProjectKeeper::ProjectKeeper(MainWindow& window) : window_(window) {
  connect(&window.workspace(), &Workspace::project_wanted, this, &ProjectKeeper::open);
}

Project ProjectKeeper::present() const {
  const ResultsModel& results = window_.workspace().results();
  Project project{.scans = window_.workspace().scan().recipes(), .current = results.current_row()};
  for (const Result& result : results.rows()) {
    project.results.push_back({result.name,
                               result.exported() ? result.file : fs::path(),
                               result.frame,
                               result.warnings,
                               result.inspection,
                               result.view,
                               window_.measurements().measurements_of(result),
                               {},
                               results.row_of(result.labels_id)});
  }
  project.results.insert(project.results.end(), missing_.begin(), missing_.end());
  return project;
}

bool ProjectKeeper::has_unsaved_work() const {
  if (!file_.empty()) return without_views(present()) != without_views(saved_);
  return std::ranges::any_of(window_.workspace().results().rows(), [](const Result& result) {
    return !result.inspection.bookmarks.empty() || is_resampled(result);
  });
}

void ProjectKeeper::save(const Then& then) { file_.empty() ? save_as(then) : save_to(file_, then); }

void ProjectKeeper::save_as(const Then& then) {
  const ScanModel& scan = window_.workspace().scan();
  const QString suggestion =
      !file_.empty()
          ? qt_path(file_)
          : (scan.has_scan() ? scan_name(scan.recipe().scan) : "project") + project_extension;
  const QString file =
      ask_save_path(&window_, "Save the Project", suggestion, "Projects (*.feldspar)");
  if (!file.isEmpty()) save_to(std_path(file), then);
}

void ProjectKeeper::save_to(const fs::path& file, const Then& then) {
  if (busy()) return;
  Workspace& workspace = window_.workspace();
  workspace.results().check_files();
  window_.page<VolumePage>().keep_view();
  const std::vector<Result> results = workspace.results().rows();
  workspace.announce("Saving " + qt_path(file) + "…");
  worker_.start(
      [file, results, wanted = present()](const std::stop_token& stop) {
        Project project = wanted;
        const fs::path data = data_folder_of(file);
        for (std::size_t index = 0; index < results.size(); ++index) {
          if (!needs_a_file(results[index], data)) continue;
          std::error_code reported_by_writing;
          fs::create_directory(data, reported_by_writing);
          project.results[index].file = unused_volume_file(data, results[index].name);
          export_unaligned(results[index], project.results[index].file, stop);
        }
        for (std::size_t index = 0; index < results.size(); ++index)
          project.results[index].fingerprint = fingerprint_of(project.results[index].file);
        save_project(file, project);
        return project;
      },
      [this, file, results, then, &workspace](const Project& project) {
        for (std::size_t index = 0; index < results.size(); ++index)
          workspace.results().set_file(results[index].volume, project.results[index].file);
        saved_ = project;
        file_ = file;
        add_recent_path(qt_path(file));
        workspace.announce("Saved " + qt_path(file));
        Q_EMIT workspace.succeeded(Activity::save);
        Q_EMIT changed();
        if (then) then();
      },
      [&workspace](const Failure& failure) { workspace.report(Activity::save, failure); });
}

void ProjectKeeper::open(const fs::path& file) {
  Workspace& workspace = window_.workspace();
  if (busy() || !window_.recovery().may_lose_work("Open the Project?", "Open Anyway",
                                                  [this, file] { open(file); }))
    return;
  workspace.cancel();
  workspace.announce("Opening " + qt_path(file) + "…");
  worker_.start(
      [file, limit = workspace.memory_limit_bytes()](const std::stop_token& stop) {
        return Opened(file, limit, stop);
      },
      [this, file](Opened opened) { take(file, std::move(opened)); },
      [&workspace](const Failure& failure) { workspace.report(Activity::open, failure); });
}

void ProjectKeeper::take(const fs::path& file, Opened opened) {
  Workspace& workspace = window_.workspace();
  ResultsModel& results = workspace.results();
  results.clear();
  workspace.scan().start_afresh(opened.scans);
  if (opened.first_scan_is_open) workspace.take_input(opened.scans[0].recipe.scan, opened.scans[0]);
  missing_.clear();
  const std::vector<Project::Entry>& entries = opened.project.results;
  std::map<int, int> ids;
  for (int index = 0; index < std::ssize(entries); ++index) {
    if (!opened.results[index].volume) {
      missing_.push_back(entries[index]);
      missing_.back().labels = -1;
      continue;
    }
    window_.measurements().adopt(opened.results[index], entries[index].measurements);
    results.add(std::move(opened.results[index]), "Open", false);
    ids[index] = results.rows().back().id;
  }
  for (int index = 0; index < std::ssize(entries); ++index)
    results.set_labels(ids[index], ids[entries[index].labels]);
  const int current = results.row_of(ids[opened.project.current]);
  results.set_current(current >= 0 ? current : results.rowCount() - 1);
  if (results.current() != nullptr) window_.show_page<VolumePage>();
  workspace.history().clear();
  file_ = file;
  saved_ = present();
  add_recent_path(qt_path(file));
  workspace.announce("Opened " + qt_path(file));
  Q_EMIT changed();
  if (opened.problems.empty()) return;
  QStringList causes;
  for (const Error& problem : opened.problems) causes << qt_text(problem.what());
  workspace.report(Activity::open,
                   {.message = "Part of the project is missing.",
                    .remedy = causes.mid(0, 4).join(' ') + (causes.size() > 4 ? " And more." : "") +
                              " Put it back, and open the project again.",
                    .kind = ErrorKind::input});
}

}  // namespace feldspar
