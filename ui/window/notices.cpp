#include "ui/pages/banner.h"
#include "ui/pages/queue/queue_panel.h"
#include "ui/window/commands.h"
#include "ui/window/main_window.h"
#include "ui/window/recovery.h"
#include "ui/window/window_parts.h"

namespace feldspar {
namespace {

void show_failure(MainWindow& window, Activity activity, const Failure& failure) {
  if (failure.gpu_lost && window.recovery().take_gpu_loss(failure)) return window.banner().hide();
  if (failure.id == "volume-too-large") return offer_file_run(window, activity, failure.message);
  window.banner().show_notice({.level = Level::error,
                               .message = failure.message,
                               .remedy = failure.remedy,
                               .about = activity});
}

/// Nothing but its recipe proves that a 3D image holds slices.
void offer_to_open_as_scan(MainWindow& window, const std::filesystem::path& path) {
  Workspace& workspace = window.workspace();
  const Result& result = *workspace.results().current();
  if (result.recipe || !result.volume.unit().empty()) return;
  const auto reopen = [&workspace, path] { workspace.open(path, OpenAs::scan); };
  window.banner().show_notice(
      {.message = "Opened as a volume.", .choices = {{"These Are Projections", reopen}}});
}

void tell_of_remembered_settings(MainWindow& window) {
  ScanModel& scan = window.workspace().scan();
  if (!scan.opened().remembered) return;
  window.banner().show_notice(
      {.message = "The settings that were typed for this scan are back.",
       .about = Activity::reconstruct,
       .choices = {{"Forget Them",
                    [&scan] { scan.set_options(scan.first_options(), "Forget the settings"); }}}});
}

void show_queue_summary(MainWindow& window) {
  const int done = window.workspace().queue().count(QueueItem::State::done);
  const int failed = window.workspace().queue().count(QueueItem::State::failed);
  const int doubtful = window.workspace().queue().with_warnings();
  const QString warned = doubtful > 0 ? QString(" (%1 with warnings)").arg(doubtful) : "";
  window.banner().show_notice(
      {.level = failed + doubtful > 0 ? Level::warning : Level::done,
       .message = QString("The queue has finished: %1 done%2, %3 failed.")
                      .arg(done)
                      .arg(warned)
                      .arg(failed),
       .remedy = failed > 0 ? "The Queue tab gives each cause. Start tries the failed scans again."
                 : doubtful > 0 ? "The Queue tab gives each warning."
                                : "",
       .choices = {{"Open the Summary", [&window] { window.queue_panel().open_summary(); }}}});
}

}  // namespace

void connect_notices(MainWindow& window) {
  Workspace* workspace = &window.workspace();
  QObject::connect(workspace, &Workspace::failed, &window,
                   [&window](Activity activity, const Failure& failure) {
                     show_failure(window, activity, failure);
                   });
  QObject::connect(workspace, &Workspace::succeeded, &window, [&window](Activity activity) {
    Banner& banner = window.banner();
    if (banner.notice().about == activity || activity == Activity::open) banner.hide();
  });
  QObject::connect(workspace, &Workspace::opened, &window,
                   [&window](const std::filesystem::path& path, bool as_volume) {
                     as_volume ? offer_to_open_as_scan(window, path)
                               : tell_of_remembered_settings(window);
                   });
  QObject::connect(workspace, &Workspace::too_large_for_memory, &window, [&window] {
    offer_file_run(
        window, Activity::reconstruct,
        "The aligned volume is too large for memory. Its grid is now in the scan's settings.");
  });
  QObject::connect(workspace, &Workspace::warned, &window, [&window](const QString& message) {
    window.banner().show_notice(
        {.level = Level::warning, .message = message, .about = Activity::save});
  });
  QObject::connect(
      &workspace->queue(), &QueueModel::drained, &window, [&window] { show_queue_summary(window); },
      Qt::QueuedConnection);
}

void offer_file_run(MainWindow& window, Activity about, const QString& message) {
  window.banner().show_notice(
      {.level = Level::warning,
       .message = message,
       .remedy = "Write it straight to disk and browse it from there, or choose a smaller region "
                 "or larger voxels.",
       .about = about,
       .choices = {
           {"Reconstruct to File…", [&window] { commands::reconstruct_to_file(window); }}}});
}

}  // namespace feldspar
