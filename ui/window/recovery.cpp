#include "ui/window/recovery.h"

#include <QMessageBox>
#include <QPushButton>
#include <QTimer>

#include "ui/kit/qt_text.h"
#include "ui/pages/banner.h"
#include "ui/pages/measure/measurements_model.h"
#include "ui/pages/report/report_panel.h"
#include "ui/pages/volume/volume_page.h"
#include "ui/session/models/wording.h"
#include "ui/window/main_window.h"
#include "ui/window/project_keeper.h"

namespace feldspar {
namespace {

QString contents_text(const SessionState& state) {
  QStringList parts;
  if (state.scan) parts << scan_name(state.scan->scan) + " with its settings";
  if (state.run)
    parts << "the interrupted reconstruction of " + qt_path(state.run->file.filename());
  if (!state.queue.empty()) parts << "a queue of " + count_text(std::ssize(state.queue), "scan");
  if (!state.results.empty()) parts << count_text(std::ssize(state.results), "result");
  return parts.join(", ");
}

}  // namespace

Recovery::Recovery(MainWindow& window)
    : window_(window), banner_(new Banner), session_(window.workspace()) {
  Workspace& workspace = window.workspace();
  connect(&session_, &Session::found, this, &Recovery::offer_work);
  connect(&session_, &Session::interrupted, this, &Recovery::offer_run);
  connect(&session_, &Session::rescued, this, &Recovery::take_rescue);
  connect(&session_, &Session::restored, this, [this, &workspace] {
    if (workspace.results().current() != nullptr) window_.show_page<VolumePage>();
    if (workspace.queue().rowCount() > 0) window_.enqueue({});
  });
  connect(&workspace, &Workspace::file_run_began, this, [this] {
    if (banner_->notice().about == Activity::reconstruct) banner_->hide();
  });
  connect(&workspace.runner(), &Runner::began, this, [this, &workspace] {
    queue_was_running_ = workspace.queue().running();
    file_was_running_ = session_.running();
  });
  connect(&workspace.runner(), &Runner::failed, this,
          [this](const Failure& failure) { run_was_lost_ |= failure.gpu_lost; });
}

void Recovery::offer_work(const SessionState& state) {
  banner_->show_notice({.message = "An earlier window left work behind.",
                        .remedy = "It holds " + contents_text(state) + ".",
                        .choices = {{"Restore", [this] { session_.restore(); }},
                                    {"Discard", [this] { session_.discard_found(); }}}});
}

void Recovery::offer_run(const std::filesystem::path& file, double share) {
  if (gpu_ == Gpu::lost || gpu_ == Gpu::restarting) return;
  const auto resume = [this] {
    if (window_.workspace().runner().busy()) return banner_->show();
    session_.resume_run();
  };
  const int percent = static_cast<int>(100 * share);
  banner_->show_notice(
      {.level = Level::warning,
       .message = "The reconstruction of " + qt_path(file) + " was interrupted.",
       .remedy = share > 0 ? QString("%1% of it is safely on disk, and Resume goes on from there "
                                     "with the same settings.")
                                 .arg(percent)
                           : "No slab had reached the disk, so Resume starts it again.",
       .about = Activity::reconstruct,
       .choices = {{"Resume", resume}, {"Discard", [this] { session_.discard_run(); }}}});
}

bool Recovery::take_gpu_loss(const Failure& failure) {
  if (gpu_ == Gpu::given_up) return false;
  if (gpu_ == Gpu::sound) gpu_message_ = failure.message;
  if (gpu_ != Gpu::restarting) gpu_ = Gpu::lost;
  offer_way_on("Saving your work…");
  // Later, so that the failure that is being reported does not hide one of the saving.
  QTimer::singleShot(0, &session_, &Session::rescue_results);
  return true;
}

void Recovery::offer_way_on(const QString& remedy) {
  const auto save_and_restart = [this] {
    gpu_ = Gpu::restarting;
    session_.rescue_results();
  };
  banner_->show_notice({.level = Level::error,
                        .message = gpu_message_,
                        .remedy = remedy + " Only a restart can bring the GPU back.",
                        .choices = {{"Restart Feldspar", save_and_restart},
                                    {"Go On with the CPU", [this] { go_on_with_cpu(); }}}});
}

void Recovery::take_rescue(bool all) {
  if (gpu_ == Gpu::given_up) return;
  if (gpu_ == Gpu::restarting && all) return restart();
  gpu_ = Gpu::lost;
  offer_way_on(all ? "Your settings, queue and results are saved."
                   : "A result could not be saved: export or remove it first.");
}

void Recovery::restart() {
  // Measurements follow their results into the folder.
  if (window_.measurements().busy()) return QTimer::singleShot(20, this, &Recovery::restart);
  closed_ = true;
  window_.workspace().cancel();
  const std::filesystem::path folder = session_.end(true);
  window_.close();
  Q_EMIT restart_wanted(folder);
}

void Recovery::go_on_with_cpu() {
  gpu_ = Gpu::given_up;
  Workspace& workspace = window_.workspace();
  workspace.go_on_without_gpu();
  if (!run_was_lost_) return;
  if (queue_was_running_) return workspace.queue().start(workspace.scan().recipe());
  if (file_was_running_) session_.resume_run();
}

QString Recovery::closing_warning() const {
  Workspace& workspace = window_.workspace();
  QStringList lines;
  if (workspace.runner().busy()) {
    const bool to_file = workspace.queue().running() || session_.running();
    lines << (to_file ? "A reconstruction is running. It will stop, and the next window will offer "
                        "to resume it."
                      : "A reconstruction is running, and will be lost.");
  }
  if (workspace.exporting() || window_.report_panel().saving() || window_.project().busy()) {
    lines << "A file is being written, and will not be finished.";
  }
  QStringList names;
  for (const Result& result : workspace.results().rows()) {
    if (!result.exported()) names << result.name;
  }
  constexpr int most_names = 6;
  if (!names.empty()) {
    lines << QString("%1 not been exported, and will be lost: %2%3.")
                 .arg(count_text(names.size(), "result") + (names.size() == 1 ? " has" : " have"),
                      names.mid(0, most_names).join(", "),
                      names.size() > most_names ? " and more" : "");
  }
  const ProjectKeeper& project = window_.project();
  if (project.has_unsaved_work()) {
    lines << (project.file().empty()
                  ? "Bookmarks or an alignment are in no project, and will be lost."
                  : "The project has changed since it was saved.");
  }
  return lines.join("\n\n");
}

bool Recovery::may_lose_work(const QString& question, const QString& consent,
                             const std::function<void()>& again) {
  window_.workspace().results().check_files();
  const QString warning = closing_warning();
  if (warning.isEmpty()) return true;
  QMessageBox box(QMessageBox::Warning, question, warning, QMessageBox::Yes | QMessageBox::No,
                  &window_);
  box.setTextFormat(Qt::PlainText);
  box.button(QMessageBox::Yes)->setText(consent);
  box.button(QMessageBox::No)->setText("Go Back");
  box.setDefaultButton(QMessageBox::No);
  if (!window_.project().busy()) box.addButton(QMessageBox::Save)->setText("Save Project");
  const int answer = box.exec();
  if (answer == QMessageBox::Save) window_.project().save(again);
  return answer == QMessageBox::Yes;
}

bool Recovery::may_close() {
  if (closed_) return true;
  if (!may_lose_work("Close Feldspar?", "Close Anyway", [this] { window_.close(); })) return false;
  closed_ = true;
  session_.end(session_.unfinished());
  window_.workspace().cancel();
  return true;
}

}  // namespace feldspar
