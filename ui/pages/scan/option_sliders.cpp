#include "ui/pages/scan/option_sliders.h"

#include <QLabel>
#include <QSlider>
#include <QWheelEvent>

#include "recon/catalogue/option_table.h"
#include "ui/kit/layouts.h"
#include "ui/kit/theme.h"
#include "ui/session/models/field_state.h"
#include "ui/session/models/scan_model.h"

namespace feldspar {
namespace {

constexpr int slider_steps = 200;

/// Lets the wheel scroll the form.
class FormSlider final : public QSlider {
 public:
  using QSlider::QSlider;

 protected:
  void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

struct SliderLine {
  const char *option, *name, *label, *tip;
  /// Between the option's value and the share of the slider's length.
  double (*value_at)(double share);
  double (*share_of)(double value);
};

QWidget* slider_line(ScanModel& model, const SliderLine& line) {
  const OptionSpec* spec = find_option(line.option);
  auto* slider = new FormSlider(Qt::Horizontal);
  slider->setObjectName(line.name);
  slider->setAccessibleName(line.label);
  slider->setToolTip(line.tip);
  slider->setRange(0, slider_steps);
  const auto follow = [&model, slider, spec, line] {
    const OptionValue value = spec->get(model.options());
    const auto* numbers = std::get_if<std::vector<double>>(&value);
    slider->setEnabled(!field_state(model, *spec).idle);
    const QSignalBlocker quiet(slider);
    slider->setValue(numbers != nullptr ? qRound(line.share_of(numbers->front()) * slider_steps)
                                        : 0);
  };
  follow();
  QObject::connect(&model, &ScanModel::options_changed, slider, follow);
  QObject::connect(slider, &QSlider::valueChanged, &model, [&model, spec, line](int step) {
    const double value = line.value_at(1.0 * step / slider_steps);
    model.set_option(*spec, std::vector{std::round(1000 * value) / 1000}, ScanModel::Edit::step);
  });

  auto* widget = new QWidget;
  hbox(widget, {plain_label(line.label), {slider, 1}}, QMargins());
  return widget;
}

}  // namespace

QWidget* make_hardening_slider(ScanModel& model) {
  return slider_line(
      model, {"beam-hardening", "hardening slider", "Flatten cupping",
              "Beam hardening: drag until the middle of the object is as bright as its rim",
              [](double share) { return 0.4 * share; }, [](double value) { return value / 0.4; }});
}

QWidget* make_strength_slider(ScanModel& model) {
  return slider_line(model, {"strength", "strength slider", "Sharp to smooth",
                             "The middle is the strength that PWLS chooses from the noise",
                             [](double share) { return std::pow(10, 2 * share - 1); },
                             [](double value) { return (std::log10(value) + 1) / 2; }});
}

}  // namespace feldspar
