#include "ui/pages/compare/compare_page.h"

#include <QEvent>
#include <QLabel>
#include <QScopedValueRollback>
#include <QStackedWidget>
#include <QToolBar>

#include "ui/kit/layouts.h"
#include "ui/kit/number_text.h"
#include "ui/kit/panel_parts.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/pages/compare/wipe_tool.h"
#include "ui/session/models/results_model.h"
#include "ui/viewer/actions.h"
#include "ui/viewer/display_panel.h"
#include "ui/viewer/pane.h"
#include "ui/viewer/slices/crosshair_tool.h"
#include "ui/viewer/slices/slice_view.h"

namespace feldspar {
namespace {

constexpr std::array parts{ComparePage::first, ComparePage::second, ComparePage::difference};

/// Empty if they can be compared.
QString why_not_comparable(const Result& a, const Result& b) {
  if (!a.volume || !b.volume) {
    return QObject::tr(
        "Reconstruct again with other settings, or open a second volume, to compare two results "
        "here.");
  }
  if (a.frame != b.frame) {
    return QObject::tr("These two turn about different axes, so their places do not match.");
  }
  const std::string &first = a.volume.unit(), &second = b.volume.unit();
  if (first == second || first.empty() || second.empty()) return {};
  return QObject::tr("A is in %1 and B in %2. Export one in the other's unit, and open that.")
      .arg(qt_text(first), qt_text(second));
}

void show_data(ViewerModel& model, ViewData wanted) {
  const ViewData& shown = model.data();
  if (shown.volume == wanted.volume && shown.subtracted == wanted.subtracted) return;
  model.set_data(std::move(wanted));
}

}  // namespace

ComparePage::ComparePage(ResultsModel& results) : results_(results) {
  auto* pictures = hbox(nullptr, {}, {}, 3);
  for (const Part part : parts) {
    views_[part] = new SliceView(*new ViewerModel(this), SliceKind::axial);
    pictures->addWidget(views_[part], 1);
  }
  wipe_ = std::make_shared<WipeTool>(view(first), model(second));
  view(first).add_tool(wipe_);
  for (const Part part : parts) link(part);
  model(difference).set_colour_map(ColourMap::blue_red);

  auto* chosen = hbox(nullptr, {}, QMargins(8, 4, 8, 4), 8);
  for (const Part part : {first, second}) {
    choices_[part] = choice_box(part == first ? "compare-a" : "compare-b", {}, tr("A result"),
                                [this](int) { show_results(); });
    choices_[part]->setModel(&results);
    chosen->addWidget(plain_label(part == first ? "A" : "B"));
    chosen->addWidget(choices_[part], 1);
  }
  vbox(this, {make_tool_bar(), chosen, {pictures, 1}}, QMargins(), 0);

  connect(&results, &ResultsModel::rowsInserted, this, &ComparePage::choose_latest);
  connect(&results, &ResultsModel::rowsRemoved, this, &ComparePage::choose_latest);
  connect(&model(difference), &ViewerModel::colours_changed, this,
          &ComparePage::show_difference_title);
  choose_latest();
}

ViewerModel& ComparePage::model(Part part) const { return view(part).model(); }

QWidget* ComparePage::make_display_panel() {
  auto* panels = new QStackedWidget;
  for (const Part part : {first, difference}) panels->addWidget(contrast_panel(model(part)));
  connect(&model(difference), &ViewerModel::data_changed, panels,
          [this, panels] { panels->setCurrentIndex(model(difference).data().empty() ? 0 : 1); });
  return panels;
}

QWidget* ComparePage::make_tool_bar() {
  auto* bar = new QToolBar;
  bar->setIconSize({18, 18});
  mode_ = choice_box("compare-mode", {tr("Side by side"), tr("Wipe"), tr("Difference")},
                     tr("How the two are shown"), [this](int) { show_results(); });
  QComboBox* plane = choice_box("compare-plane", {}, tr("The plane"), [this](int index) {
    for (SliceView* each : views_) each->set_kind(slice_kinds[index]);
    view(first).set_viewport({});
    lead(first);
  });
  for (const SliceKind kind : slice_kinds) plane->addItem(qt_text(slice_name(kind)));
  mode_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  add_mouse_modes(*bar, model(first));
  bar->addSeparator();
  bar->addWidget(mode_);
  bar->addWidget(plane);
  QWidget* slider = make_slice_slider(view(first));
  slider->setContentsMargins(8, 0, 4, 0);
  slider->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  bar->addWidget(slider);
  return bar;
}

void ComparePage::link(Part part) {
  SliceView* own = views_[part];
  own->add_tool(std::make_shared<CrosshairTool>(false));
  own->installEventFilter(this);
  const auto pass_on = [this, part] { lead(part); };
  connect(own, &SliceView::viewport_changed, this, pass_on);
  connect(&model(part), &ViewerModel::planes_changed, this, pass_on);
  if (part == first) connect(&model(part), &ViewerModel::marks_changed, this, pass_on);
  if (part == difference) return;

  const Part other = part == first ? second : first;
  connect(own, &SliceView::pointer_moved, views_[other], &SliceView::show_pointer);
  connect(&model(part), &ViewerModel::colours_changed, this, [this, part] { share_window(part); });
}

// B never has a window of its own: grey values must mean the same in both.
void ComparePage::share_window(Part part) {
  if (leading_) return;
  const QScopedValueRollback guard(leading_, true);
  if (part == second && model(second).automatic_window()) {
    model(first).set_automatic_window(true);
  } else if (part == second && model(second).window() != model(first).window()) {
    model(first).set_window(model(second).window());
  }
  model(second).set_window(model(first).window());
}

void ComparePage::lead(Part part) {
  if (leading_ || model(part).data().empty()) return;
  const QScopedValueRollback guard(leading_, true);
  for (const Part other : parts) {
    if (other == part || model(other).data().empty()) continue;
    model(other).set_mouse_mode(model(first).mouse_mode());
    model(other).set_crosshair(model(part).crosshair());
    // A hidden view has no size to go by, and covers A's own space.
    if (view(other).isVisible() && view(part).isVisible()) {
      view(other).follow(view(part));
    } else if (other != second) {
      view(other).set_viewport(view(part).viewport());
    }
  }
}

void ComparePage::choose_latest() {
  choices_[first]->setCurrentIndex(std::max(0, results_.rowCount() - 2));
  choices_[second]->setCurrentIndex(results_.rowCount() - 1);
  show_results();
}

void ComparePage::show_results() {
  const auto chosen = [this](Part part) {
    const int row = choices_[part]->currentIndex();
    const bool usable = isVisible() && results_.rowCount() > 1 && results_.hasIndex(row, 0);
    return usable ? results_.rows()[row] : Result{};
  };
  const Result a = chosen(first), b = chosen(second);
  const QString obstacle = why_not_comparable(a, b);
  const bool comparable = obstacle.isEmpty();
  const auto mode = comparable ? static_cast<Mode>(mode_->currentIndex()) : Mode::wipe;
  view(first).set_placeholder(obstacle);
  {
    const QScopedValueRollback guard(leading_, true);
    show_data(model(first), comparable ? ViewData{a.volume, a.frame} : ViewData{});
    show_data(model(second), comparable ? ViewData{b.volume, b.frame} : ViewData{});
    ViewData subtraction = mode == Mode::difference ? model(first).data() : ViewData{};
    if (mode == Mode::difference) subtraction.subtracted = b.volume;
    show_data(model(difference), subtraction);
    model(second).set_window(model(first).window());
    view(first).setVisible(mode != Mode::difference);
    view(second).setVisible(mode == Mode::side_by_side);
    view(difference).setVisible(mode == Mode::difference);
  }
  view(first).set_title("A: " + a.name);
  view(second).set_title("B: " + b.name);
  wipe_->set_title("B: " + b.name);
  wipe_->set_active(comparable && mode == Mode::wipe);
  lead(first);
}

void ComparePage::show_difference_title() {
  const ValueRange window = model(difference).window();
  view(difference)
      .set_title(tr("A − B: blue %1, red %2 %3")
                     .arg(value_text(window.low), value_text(window.high),
                          model(difference).data().unit()));
}

void ComparePage::showEvent(QShowEvent*) { show_results(); }

bool ComparePage::eventFilter(QObject*, QEvent* event) {
  if (event->type() == QEvent::Resize) lead(first);
  return false;
}

bool ComparePage::busy() const {
  return wipe_->busy() || std::ranges::any_of(views_, [](const SliceView* each) {
           return each->busy() || each->model().busy();
         });
}

std::vector<ViewerModel*> ComparePage::models() const {
  return {&model(first), &model(difference)};
}

}  // namespace feldspar
