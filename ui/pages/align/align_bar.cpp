#include "ui/pages/align/align_bar.h"

#include <QLabel>
#include <QPushButton>
#include <algorithm>

#include "ui/kit/layouts.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/pages/align/improve_panel.h"
#include "ui/pages/align/motion_plot.h"
#include "ui/pages/align/sweep_panel.h"
#include "ui/session/models/workspace.h"

namespace feldspar {
namespace {

Options all_automatic(Options options) {
  options.axis_offset_px = options.tilt_deg = {.automatic = true};
  options.direction = Direction::automatic;
  return options;
}

struct State {
  Level level;
  const char* text;
};

State state_of(const Job* job, bool asked, bool previewing) {
  const auto noted = [&](std::string_view id) {
    return job != nullptr && std::ranges::count(job->notes, id, &Note::id) > 0;
  };
  if (noted("alignment-doubt"))
    return {Level::warning, "Low confidence: judge the slice by eye, or sweep."};
  if (noted("aligned")) return {Level::done, "Aligned from the projections."};
  if (noted("improved")) return {Level::done, "Improve checks the alignment on every run."};
  if (asked && previewing) return {Level::info, "Comparing opposite views…"};
  return {Level::info, "Doubled edges? Let Feldspar find the axis."};
}

}  // namespace

AlignBar::AlignBar(Workspace& workspace, ImageView& preview)
    : workspace_(workspace),
      icon_(plain_label()),
      state_(plain_label()),
      align_(new QPushButton(icon("align", Tone::accent), "Auto-align")),
      unfold_(new QPushButton("Sweep")),
      sweep_(new SweepPanel(workspace, preview)),
      improve_(named(new QPushButton("Improve"), "improve now",
                     "Try the alignment and the corrections, and keep those that help")),
      attempts_(new ImprovePanel(workspace, preview)) {
  state_->setObjectName("align state");
  state_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  align_->setObjectName("auto-align");
  align_->setToolTip("Estimate axis offset, tilt, direction and an unknown arc");
  unfold_->setObjectName("sweep");
  unfold_->setToolTip("Compare slices for several values of one setting");
  unfold_->setCheckable(true);
  sweep_->hide();
  improve_->setCheckable(true);
  attempts_->hide();

  auto* row = hbox(nullptr, {align_, icon_, {state_, 1}, improve_, unfold_}, {}, 6);
  vbox(this, {row, sweep_, attempts_, make_motion_plot(workspace.scan())}, QMargins());

  connect(align_, &QPushButton::clicked, this, &AlignBar::align);
  connect(unfold_, &QPushButton::toggled, this, [this](bool open) {
    if (open) improve_->setChecked(false);
    sweep_->setVisible(open);
    open ? sweep_->start() : sweep_->clear();
  });
  connect(improve_, &QPushButton::toggled, this, [this](bool open) {
    if (open) unfold_->setChecked(false);
    attempts_->setVisible(open);
    open ? attempts_->start() : attempts_->clear();
  });
  connect(&workspace, &Workspace::state_changed, this, &AlignBar::show_state);
  connect(&workspace.scan(), &ScanModel::plan_changed, this, &AlignBar::show_state);
  show_state();
}

// With `auto` the form marks the values as estimated, and they follow a change of the geometry.
void AlignBar::align() {
  ScanModel& model = workspace_.scan();
  model.set_options(all_automatic(model.options()), "Auto-align");
}

void AlignBar::show_state() {
  const ScanModel& model = workspace_.scan();
  const bool asked = model.options() == all_automatic(model.options());
  const State state = state_of(model.job().get(), asked, workspace_.previewer().busy());
  icon_->setPixmap(level_icon(state.level).pixmap(16));
  state_->setText(state.text);
  align_->setEnabled(workspace_.ready() && !asked);
  for (QPushButton* button : {improve_, unfold_})
    button->setEnabled(model.job() != nullptr || button->isChecked());
}

}  // namespace feldspar
