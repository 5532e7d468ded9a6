#include "ui/window/commands.h"

#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QDir>
#include <QInputDialog>
#include <QMessageBox>
#include <QSettings>

#include "recon/base/size_limits.h"
#include "recon/base/text.h"
#include "recon/io/writers/volume_writer.h"
#include "recon/run/presets.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets.h"
#include "ui/pages/align/align_page.h"
#include "ui/pages/scan/scan_panel.h"
#include "ui/pages/volume/export_dialog.h"
#include "ui/pages/volume/volume_page.h"
#include "ui/session/jobs/aligned_grid.h"
#include "ui/session/jobs/regions.h"
#include "ui/session/models/wording.h"
#include "ui/session/models/workspace.h"
#include "ui/viewer/viewer_model.h"
#include "ui/viewer/volume_viewer.h"
#include "ui/window/main_window.h"
#include "ui/window/project_keeper.h"
#include "ui/window/window_parts.h"

namespace feldspar::commands {
namespace {

void open(MainWindow& window, const QString& path, OpenAs as) {
  if (!path.isEmpty()) window.workspace().open(std_path(path), as);
}

/// A tool button takes no focus, so a value that is half typed would otherwise be left out.
void finish_typing() {
  if (QWidget* editor = QApplication::focusWidget()) editor->clearFocus();
}

/// Tells the user what is lacking, if anything is.
bool check_ready(MainWindow& window) {
  finish_typing();
  if (window.workspace().ready()) return true;
  window.show_tab(&window.scan_panel());
  window.scan_panel().ask_for_missing();
  const bool incomplete = !window.workspace().scan().missing().empty();
  window.workspace().report(
      Activity::preview,
      {.message = incomplete ? "The geometry is not complete."
                             : "A file in the settings has not been read.",
       .remedy = incomplete ? "Enter the values marked “needed” on the left."
                            : "Wait a moment, choose another file, or undo the change.",
       .kind = ErrorKind::input});
  return false;
}

QString suggested_file(MainWindow& window, const QString& extension) {
  const std::filesystem::path& scan = window.workspace().scan().recipe().scan;
  return QDir(scan.has_parent_path() ? qt_path(scan.parent_path()) : last_folder())
      .filePath(scan_name(scan) + extension);
}

/// False if there is nothing to resume; empty if the user would rather do neither.
std::optional<bool> ask_to_resume(MainWindow& window, const QString& file) {
  const std::optional<double> share = resumable_share(std_path(file));
  if (!share) return false;
  QMessageBox question(QMessageBox::Question, "Reconstruct to File",
                       QString("An interrupted run has left %1% of %2 on disk.")
                           .arg(static_cast<int>(100 * *share))
                           .arg(file),
                       QMessageBox::Yes | QMessageBox::No | QMessageBox::Cancel, &window);
  question.setTextFormat(Qt::PlainText);
  question.button(QMessageBox::Yes)->setText("Resume");
  question.button(QMessageBox::No)->setText("Start Again");
  const int answer = question.exec();
  return answer == QMessageBox::Cancel ? std::nullopt : std::optional(answer == QMessageBox::Yes);
}

/// Its name as it is listed, without a number or an extension.
QString file_stem_of(const Result& result) {
  static const QRegularExpression ending(R"((\.(nii\.gz|[a-z]{3,4}))?( \(\d+\))?$)"),
      unsafe(R"([/\\:*?"<>|])");
  return QString(result.name).remove(ending).replace(unsafe, "_");
}

void export_within(MainWindow& window, const std::optional<Bounds>& region) {
  Workspace& workspace = window.workspace();
  // A copy, because a run may finish and change the list while the dialog is open.
  const Result result = *workspace.results().current();
  const Grid grid = result.inspection.alignment(result.volume.grid());
  const bool resampled = is_resampled(result);
  ExportDialog dialog(
      {.name = file_stem_of(result) + (resampled ? "-aligned" : ""),
       .size = resampled ? aligned_grid(result, region.value_or(bounds_of(grid))).size
               : region  ? voxels_within(grid, *region).size
                         : grid.size,
       .resampled = resampled,
       .unit = qt_text(result.volume.unit()),
       .display_window = window.page<VolumePage>().viewer().model().window(),
       .last_output = workspace.scan().recipe().output},
      &window);
  if (dialog.exec() != QDialog::Accepted) return;
  ExportRequest request = dialog.request();
  request.region = region;
  workspace.export_result(result, request);
  request.output.overwrite = false;
  workspace.scan().set_output(request.output);
}

}  // namespace

void open_folder(MainWindow& window) {
  open(window, ask_folder(&window, "Open a Scan Folder"), OpenAs::either);
}

void open_file(MainWindow& window) {
  const QString title = "Open a Scanner's File, a Stack of Projections or a Recipe";
  open(window, ask_open_path(&window, title), OpenAs::either);
}

void open_volume(MainWindow& window) {
  open(window, ask_open_path(&window, "Open a Volume"), OpenAs::volume);
}

void open_project(MainWindow& window) {
  open(window, ask_open_path(&window, "Open a Project", "Projects (*.feldspar)"), OpenAs::either);
}

void save_project(MainWindow& window) {
  finish_typing();
  window.project().save();
}

void save_preset(MainWindow& window) {
  finish_typing();
  bool accepted = false;
  const QString name =
      QInputDialog::getItem(&window, "Save a Preset",
                            "The geometry and corrections are kept under this name.\nA preset that "
                            "has it already is replaced.",
                            QStringList{QString()} + qt_texts(preset_names()), 0, true, &accepted);
  if (accepted && !name.trimmed().isEmpty()) window.workspace().save_preset(name.trimmed());
}

void save_recipe(MainWindow& window) {
  finish_typing();
  const QString file = ask_save_path(&window, "Save the Recipe", suggested_file(window, ".toml"),
                                     "Recipes (*.toml)");
  if (!file.isEmpty()) window.workspace().save_recipe(std_path(file));
}

void copy_command_line(MainWindow& window) {
  finish_typing();
  const QString line =
      command_line(window.workspace().scan().opened(), std_path(suggested_file(window, ".mha")));
  QApplication::clipboard()->setText(line);
  window.workspace().announce("Copied: " + line);
}

void preview(MainWindow& window) {
  if (!check_ready(window)) return;
  window.show_page<AlignPage>();
  window.workspace().preview();
}

void choose_region(MainWindow& window) {
  if (check_ready(window)) window.workspace().make_overview();
}

void use_whole_field(MainWindow& window) {
  ScanModel& scan = window.workspace().scan();
  scan.set_options(whole_field(scan.options()), "Region");
}

void reconstruct(MainWindow& window) {
  if (!check_ready(window)) return;
  window.workspace().results().free_removed();
  const auto& job = window.workspace().scan().job();
  if (!job || window.workspace().previewer().busy() || fits_in_memory(job->grid, job->options)) {
    return window.workspace().reconstruct();
  }
  offer_file_run(
      window, Activity::preview,
      "The volume (" + qt_text(bytes_text(job->grid.voxels() * 4)) + ") is too large for memory.");
}

void reconstruct_to_file(MainWindow& window) {
  if (!check_ready(window)) return;
  QStringList patterns;
  for (const VolumeFormatName& format : volume_format_names())
    patterns << "*" + qt_text(format.extension);
  const QString file = ask_save_path(&window, "Reconstruct to File", suggested_file(window, ".mha"),
                                     "Volumes (" + patterns.join(' ') + ")");
  if (file.isEmpty()) return;
  const std::optional<bool> resume = ask_to_resume(window, file);
  // The file dialog has asked about replacing.
  if (resume)
    window.workspace().reconstruct_to(std_path(file), {.overwrite = true, .resume = *resume});
}

void reconstruct_live(MainWindow& window) {
  finish_typing();
  // Before its first views, a scan cannot be opened.
  const ScanModel& scan = window.workspace().scan();
  const std::filesystem::path folder =
      scan.has_scan() ? "" : std_path(ask_folder(&window, "The Folder That the Scanner Writes To"));
  if (scan.has_scan() ? !check_ready(window) : folder.empty()) return;
  const int so_far = scan.facts().views ? scan.facts().views->value : 2;
  QSettings settings;
  bool accepted = false;
  const int views =
      QInputDialog::getInt(&window, "Reconstruct Live",
                           "The volume forms while the scanner is still turning.\nHow many views "
                           "will the finished scan have?",
                           std::max(so_far, settings.value("live-views", 1000).toInt()), so_far,
                           max_views, 1, &accepted);
  if (!accepted) return;
  settings.setValue("live-views", views);
  window.workspace().reconstruct_live(
      [folder, recipe = scan.recipe()] { return folder.empty() ? recipe : recipe_for(folder); },
      {views});
}

void export_volume(MainWindow& window) {
  finish_typing();
  export_within(window, std::nullopt);
}

void export_region(MainWindow& window) {
  const Bounds whole = window.page<VolumePage>().viewer().model().bounds();
  const Vec3 margin = 0.2 * whole.size();
  window.show_page<VolumePage>();
  window.page<VolumePage>().ask_for_region(
      {.low = whole.low + margin, .high = whole.high - margin}, "Export…",
      [&window](const Bounds& region) { export_within(window, region); });
}

void show_about(MainWindow& window) {
  QMessageBox::about(&window, "About Feldspar",
                     "<h3>Feldspar " + QApplication::applicationVersion() +
                         "</h3><p>Reconstruction and inspection of cone-beam CT scans.</p>"
                         "<p>Apache License 2.0. Built with Qt, VTK and ITK.</p>");
}

}  // namespace feldspar::commands
