#include "ui/pages/profiler/profiler_panel.h"

#include <QComboBox>
#include <QFileInfo>
#include <QLabel>
#include <QMenu>
#include <QSplitter>
#include <QToolButton>

#include "recon/diagnostics/report/report_text.h"
#include "ui/kit/layouts.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/pages/profiler/figure_table.h"
#include "ui/pages/profiler/page_view.h"
#include "ui/pages/profiler/timeline_view.h"

namespace feldspar {
namespace {

constexpr int most_runs_in_menu = 15;
/// From this height on, the timeline goes under the table and gets the whole width.
constexpr int tall_height = 440;

QToolButton* menu_button(const char* icon_name, const QString& text, QMenu* menu) {
  auto* button = new QToolButton;
  button->setIcon(icon(icon_name));
  button->setText(text);
  button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  button->setPopupMode(QToolButton::InstantPopup);
  button->setMenu(menu);
  return button;
}

QString without_findings(const RunReport& report, bool live) {
  if (live) return "The findings come when the run ends.";
  if (!report.profile.error.empty())
    return "This run did not finish: " + qt_text(report.profile.error);
  return "Nothing held this run back.";
}

}  // namespace

ProfilerPanel::ProfilerPanel(ProfilerModel& model)
    : model_(model),
      runs_(new QComboBox),
      summary_(eliding_label()),
      findings_(new PageView),
      stages_(new FigureTable),
      differences_(new FigureTable),
      timeline_(new TimelineView),
      figures_(new QSplitter) {
  stages_->setObjectName("stages");
  summary_->setObjectName("run summary");
  findings_->setObjectName("run findings");
  figures_->addWidget(stages_);
  figures_->addWidget(timeline_);
  figures_->addWidget(differences_);
  figures_->setSizes({5500, 4500, 4500});
  lay_out_findings(*this, make_bar(), findings_, figures_);

  connect(&model, &ProfilerModel::changed, this, &ProfilerPanel::show_model);
  connect(&model, &ProfilerModel::history_changed, this, &ProfilerPanel::show_history);
  connect(runs_, &QComboBox::activated, this,
          [this] { model_.open(std_path(runs_->currentData().toString())); });
  show_history();
  show_model();
}

QLayout* ProfilerPanel::make_bar() {
  runs_->setToolTip("Earlier runs on this machine, also those of the command line");
  runs_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  runs_->setObjectName("runs");

  auto* others = new QMenu(this);
  others->setObjectName("compare with");
  connect(others, &QMenu::aboutToShow, this, [this, others] { fill_compare_menu(*others); });
  compare_ = menu_button("compare", "Compare With", others);
  export_ = menu_button("export", "Export", make_export_menu());
  stop_comparing_ = make_action(this, "stop comparing", "close", "Stop Comparing", {},
                                [this] { model_.stop_comparing(); });
  QToolButton* stop = action_button(stop_comparing_);
  connect(stop_comparing_, &QAction::visibleChanged, stop,
          [this, stop] { stop->setVisible(stop_comparing_->isVisible()); });
  enlarge_ =
      action_button(make_action(this, "enlarge profiler", "view-enlarge", "Enlarge",
                                "Show this panel in a window of its own", [this] { enlarge(); }));
  QAction* open =
      make_action(this, "open profile", "folder", "Open Profile…", "Open a saved profile", [this] {
        if (const QString file = choose_profile(); !file.isEmpty()) model_.open(std_path(file));
      });

  open->setIconText("Open…");

  auto* bar = hbox(nullptr, {runs_, {summary_, 1}});
  for (QToolButton* button : {stop, compare_, action_button(open), export_, enlarge_})
    bar->addWidget(button);
  return bar;
}

QMenu* ProfilerPanel::make_export_menu() {
  auto* menu = new QMenu(this);
  const auto add = [&](const QString& text, const QString& ending, ProfileFormat format) {
    menu->addAction(text + "…", this, [=, this] {
      const QString file =
          ask_save_path(this, "Export " + text, "profile" + ending, text + " (*" + ending + ")");
      if (!file.isEmpty()) model_.export_to(std_path(file), format);
    });
  };
  add("Profile as JSON", ".json", ProfileFormat::json);
  add("Stage Table as CSV", ".csv", ProfileFormat::csv);
  add("Trace for Perfetto", ".trace.json", ProfileFormat::trace);
  return menu;
}

void ProfilerPanel::fill_compare_menu(QMenu& menu) {
  menu.clear();
  menu.addAction("A Saved Profile…", this, [this] {
    const QString file = choose_profile();
    if (!file.isEmpty()) model_.compare_with(std_path(file), QFileInfo(file).fileName());
  });
  menu.addSeparator();
  for (int index = 0; index < std::min(runs_->count(), most_runs_in_menu); ++index) {
    if (index == runs_->currentIndex()) continue;
    menu.addAction(runs_->itemText(index).replace("&", "&&"), this,
                   [this, file = runs_->itemData(index).toString(), name = runs_->itemText(index)] {
                     model_.compare_with(std_path(file), name);
                   });
  }
}

QString ProfilerPanel::choose_profile() {
  return ask_open_path(this, "Open Profile", "Profiles (*.json)");
}

void ProfilerPanel::enlarge() {
  auto* large = new ProfilerPanel(model_);
  large->setParent(this, Qt::Window);
  large->setAttribute(Qt::WA_DeleteOnClose);
  large->setWindowTitle("Profiler – Feldspar");
  large->enlarge_->hide();
  large->resize(window()->size() * 0.85);
  large->show();
}

void ProfilerPanel::resizeEvent(QResizeEvent* /*event*/) {
  figures_->setOrientation(height() >= tall_height ? Qt::Vertical : Qt::Horizontal);
}

void ProfilerPanel::show_history() {
  runs_->clear();
  for (const History::Entry& entry : model_.history())
    runs_->addItem(model_.label_of(entry), qt_path(entry.file));
  show_model();
}

void ProfilerPanel::show_model() {
  const auto& report = model_.report();
  const bool settled = report && !model_.live();
  const auto is_shown = [&](const History::Entry& entry) {
    return model_.file().empty() ? settled && entry.recorded_at == report->recorded_at
                                 : entry.file == model_.file();
  };
  const auto shown = std::ranges::find_if(model_.history(), is_shown);
  const QString unlisted =
      model_.file().empty() ? "Earlier runs" : qt_path(model_.file().filename());
  runs_->setPlaceholderText(model_.live() ? "Running…" : unlisted);
  runs_->setCurrentIndex(
      shown == model_.history().end() ? -1 : static_cast<int>(shown - model_.history().begin()));
  compare_->setEnabled(settled);
  export_->setEnabled(settled);

  const auto& comparison = model_.comparison();
  stop_comparing_->setVisible(comparison.has_value());
  differences_->setVisible(comparison.has_value());
  timeline_->setVisible(!comparison);
  if (comparison) {
    show_comparison(*comparison);
  } else if (report) {
    show_run(*report);
  } else {
    findings_->show_findings({}, "Each reconstruction is timed here, with what held it back.");
  }
}

void ProfilerPanel::show_run(const RunReport& report) {
  summary_->setText(qt_text(run_summary(report)));
  summary_->setToolTip(
      plain_tip(summary_->text() + '\n' + qt_text(totals_text(report.profile)).trimmed()));
  findings_->show_findings(report.findings, without_findings(report, model_.live()));
  stages_->set(stage_table(report));
  timeline_->set_report(model_.report());
}

void ProfilerPanel::show_comparison(const Comparison& comparison) {
  summary_->setText("is B.  A is " + model_.reference_name());
  findings_->show_findings(comparison.findings, {});
  stages_->set(comparison_table(comparison));
  differences_->set(difference_table(comparison));
}

}  // namespace feldspar
