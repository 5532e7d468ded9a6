#include "ui/pages/align/sweep_panel.h"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QPushButton>
#include <algorithm>

#include "recon/base/os/system.h"
#include "recon/engine/slice_maker.h"
#include "ui/kit/layouts.h"
#include "ui/kit/plot_widget.h"
#include "ui/kit/qt_text.h"
#include "ui/pages/align/sweep_strip.h"
#include "ui/session/models/field_state.h"
#include "ui/session/models/wording.h"
#include "ui/session/models/workspace.h"

namespace feldspar {
namespace {

constexpr int slices = 7;

std::optional<double> number_in(const OptionValue& value) {
  const auto* numbers = std::get_if<std::vector<double>>(&value);
  return numbers != nullptr ? std::optional(numbers->front()) : std::nullopt;
}

/// Without trailing zeros.
class StepBox final : public QDoubleSpinBox {
  QString textFromValue(double value) const override {
    return locale()
        .toString(value, 'f', QLocale::FloatingPointShortest)
        .remove(locale().groupSeparator());
  }
};

}  // namespace

SweepPanel::SweepPanel(Workspace& workspace, ImageView& preview)
    : workspace_(workspace),
      option_(new QComboBox),
      step_(new StepBox),
      strip_(new SweepStrip(preview)),
      curve_(new PlotWidget) {
  option_->setObjectName("swept option");
  for (const OptionSpec* spec : options_) option_->addItem(qt_text(spec->label));
  option_->setCurrentText(qt_text(find_option("axis-offset")->label));
  step_->setObjectName("sweep step");
  step_->setDecimals(4);
  step_->setRange(1e-4, 1e5);
  step_->setStepType(QAbstractSpinBox::AdaptiveDecimalStepType);
  step_->setKeyboardTracking(false);
  auto* again = new QPushButton("Sweep Again");
  again->setObjectName("sweep again");
  again->setToolTip("Sweep around the present value");
  curve_->setObjectName("sharpness curve");

  auto* controls = hbox(nullptr, {option_, muted_label("in steps of"), step_, again, spring});
  auto* left = vbox(nullptr, {controls, {strip_, 1}});
  hbox(this, {{left, 3}, {curve_, 1}}, QMargins());

  connect(option_, &QComboBox::currentIndexChanged, this, [this] {
    choose_option();
    start();
  });
  connect(step_, &QDoubleSpinBox::valueChanged, this, &SweepPanel::start);
  connect(again, &QPushButton::clicked, this, &SweepPanel::start);
  connect(strip_, &SweepStrip::chosen, this, &SweepPanel::adopt);
  connect(curve_, &PlotWidget::clicked, this, [this](double value) {
    if (strip_->steps().empty()) return;
    adopt(std::ranges::min(strip_->steps(), {}, [&](const SweepStep& step) {
            return std::abs(step.value - value);
          }).value);
  });
  connect(&workspace.scan(), &ScanModel::files_changed, this, &SweepPanel::clear);
  connect(&workspace.scan(), &ScanModel::plan_changed, this, &SweepPanel::follow_settings);
  choose_option();
}

// As tall as square slices need to fill the strip's width.
void SweepPanel::resizeEvent(QResizeEvent* /*event*/) {
  const int line = fontMetrics().height();
  setFixedHeight(
      std::max(8 * line, width() * 3 / 4 / slices + line + option_->sizeHint().height() + 8));
}

const OptionSpec& SweepPanel::option() const { return *options_[option_->currentIndex()]; }

double SweepPanel::present_value() const {
  const ScanModel& model = workspace_.scan();
  if (!model.job()) return 0;
  const Options& settled = model.job()->options;
  if (const auto value = number_in(option().get(settled))) return *value;
  const double shown = number_in(field_state(model, option()).value).value_or(0);
  // The form shows the arc after the reversal, and the option comes before it.
  return option().name == "arc" && settled.direction == Direction::reversed ? -shown : shown;
}

Options SweepPanel::other_options() const {
  Options options = workspace_.scan().options();
  option().store(options, {});
  return options;
}

void SweepPanel::choose_option() {
  const QSignalBlocker quiet(step_);
  const QString unit = qt_text(option().unit);
  step_->setSuffix(unit.isEmpty() ? "" : " " + unit);
  step_->setValue(usual_sweep_step(option(), present_value()));
  curve_->set_labels(
      unit.isEmpty() ? qt_text(option().label) : qt_text(option().label) + " (" + unit + ")",
      "Sharpness");
}

void SweepPanel::clear() {
  worker_.drop();
  show_steps({});
  strip_->set_placeholder("Press Sweep Again to compare slices with the present settings.");
}

void SweepPanel::start() {
  clear();
  const ScanModel& model = workspace_.scan();
  if (!model.job()) return;
  swept_with_ = other_options();
  swept_height_ = workspace_.preview_height();
  const SweepRequest request{
      &option(), sweep_values(option(), present_value(), step_->value(), slices), swept_height_};
  strip_->set_placeholder("Reconstructing…");
  worker_.start(
      [this, request, scan = model.scan(), job = model.job()](const Worker::Context& context) {
        Reconstructor reconstructor({.row_cache_bytes = available_host_bytes() / 8});
        int begun = 0;
        return sweep(*job, request, [&](const Options& options) {
          context.post([this, number = ++begun] {
            strip_->set_placeholder(
                QString("Reconstructing slice %1 of %2…").arg(number).arg(slices));
          });
          return slice_maker(reconstructor, scan, context)(options);
        });
      },
      [this](std::vector<SweepStep> steps) { show_steps(std::move(steps)); },
      [this](const Failure& failure) { strip_->set_placeholder(failure_text(failure)); });
}

void SweepPanel::show_steps(std::vector<SweepStep> steps) {
  QPolygonF points;
  for (const SweepStep& step : steps) points << QPointF(step.value, step.sharpness);
  curve_->set_series({{.points = points}, {.points = points, .style = PlotSeries::Style::dots}});
  curve_->set_cursor(present_value());
  strip_->set_steps(std::move(steps));
  strip_->set_current(present_value());
}

void SweepPanel::follow_settings() {
  if (other_options() != swept_with_ || workspace_.preview_height() != swept_height_)
    return clear();
  curve_->set_cursor(present_value());
  strip_->set_current(present_value());
}

void SweepPanel::adopt(double value) { workspace_.scan().set_option(option(), std::vector{value}); }

}  // namespace feldspar
