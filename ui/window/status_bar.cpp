#include "ui/window/status_bar.h"

#include <QLabel>
#include <QProgressBar>

#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/session/models/wording.h"
#include "ui/session/models/workspace.h"

namespace feldspar {
namespace {

constexpr int bar_steps = 1000;

QString activity_name(Stage stage) {
  if (stage < Stage::read) return "Preparing";
  if (stage < Stage::preprocess) return "Reading";
  if (stage < Stage::project) return "Filtering";
  if (stage == Stage::backproject) return "Backprojecting";
  return stage < Stage::download ? "Iterating" : "Storing";
}

QString progress_text(const Progress& progress) {
  QString text = activity_name(progress.stage);
  if (progress.slabs > 1)
    text += QString(" slab %1 of %2").arg(progress.slab + 1).arg(progress.slabs);
  if (progress.seconds_left)
    text += ", " + duration_text(std::ceil(*progress.seconds_left)) + " left";
  return text.replace(".0 s", " s");
}

}  // namespace

QString device_sentence(const Profile& profile) {
  QString sentence = "Computing on the " + qt_text(profile.device) + ".";
  if (profile.fallback_reason.empty()) return sentence;
  return sentence + " " + capitalised(qt_text(profile.fallback_reason));
}

StatusBar::StatusBar(Workspace& workspace)
    : workspace_(workspace),
      bar_(new QProgressBar),
      text_(eliding_label()),
      device_(muted_label()) {
  bar_->setFixedSize(200, fontMetrics().height());
  text_->setObjectName("status");
  device_->setObjectName("device");
  addPermanentWidget(bar_);
  addPermanentWidget(text_, 1);
  addPermanentWidget(device_);
  setSizeGripEnabled(false);
  setContentsMargins(4, 0, 6, 0);
  bar_->hide();

  connect(&workspace, &Workspace::state_changed, this, &StatusBar::show_state);
  connect(&workspace, &Workspace::announced, this, [this](const QString& message) {
    last_done_ = message;
    show_state();
  });
  connect(&workspace, &Workspace::export_progressed, this,
          [this](double fraction) { show_progress(fraction, "Exporting"); });
  connect(&workspace.runner(), &Runner::progressed, this, [this](const Progress& progress) {
    show_progress(progress.fraction, workspace_.runner().is_live()
                                         ? "Live: summing the views as they come"
                                         : progress_text(progress));
  });
  connect(&workspace.previewer(), &Previewer::device_used, this, &StatusBar::show_device);
}

void StatusBar::show_progress(double fraction, const QString& text) {
  bar_->setRange(0, bar_steps);
  bar_->setValue(static_cast<int>(fraction * bar_steps));
  text_->setText(text);
}

void StatusBar::show_state() {
  if (!workspace_.cancellable()) {
    bar_->hide();
    text_->setText(workspace_.previewer().busy() && workspace_.ready() ? "Previewing…"
                                                                       : last_done_);
  } else if (bar_->isHidden()) {
    // A volume that went to a file is opened at once, and how its run went is still news.
    if (!workspace_.opening()) last_done_.clear();
    bar_->setRange(0, 0);
    bar_->show();
    text_->setText(workspace_.opening() ? "Opening…"
                   : workspace_.runner().busy() && workspace_.runner().is_live()
                       ? "Waiting for the scanner…"
                       : "Starting…");
  }
}

void StatusBar::show_device(const Profile& profile) {
  const QString sentence = device_sentence(profile);
  if (std::exchange(logged_device_, sentence) == sentence) return;
  QString brief = qt_text(profile.device);
  if (!profile.fallback_reason.empty()) brief += " · " + qt_text(profile.fallback_reason);
  device_->setText(fontMetrics().elidedText(brief, Qt::ElideRight, 480));
  device_->setToolTip(plain_tip(sentence));
  workspace_.log().add(profile.fallback_reason.empty() ? Level::info : Level::warning, sentence);
}

}  // namespace feldspar
