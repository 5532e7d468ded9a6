#include "ui/pages/scan/hardening_slider.h"

#include <QLabel>
#include <QSlider>
#include <QWheelEvent>

#include "recon/preprocess/steps/linearisation.h"
#include "ui/kit/layouts.h"
#include "ui/kit/theme.h"
#include "ui/session/models/scan_model.h"

namespace feldspar {
namespace {

constexpr double steps_per_unit = 500;
constexpr int steps = 200;

/// Lets the wheel scroll the form.
class FormSlider final : public QSlider {
 public:
  using QSlider::QSlider;

 protected:
  void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

}  // namespace

QWidget* make_hardening_slider(ScanModel& model) {
  auto* slider = new FormSlider(Qt::Horizontal);
  slider->setObjectName("hardening slider");
  slider->setAccessibleName("Beam hardening");
  slider->setToolTip("Beam hardening: drag until the middle of the object is as bright as its rim");
  slider->setRange(0, steps);
  QObject::connect(slider, &QSlider::valueChanged, &model, [&model](int step) {
    model.set_option(*find_option("beam-hardening"), std::vector{step / steps_per_unit},
                     ScanModel::Edit::step);
  });
  QObject::connect(&model, &ScanModel::options_changed, slider, [&model, slider] {
    const QSignalBlocker quiet(slider);
    slider->setValue(qRound(model.options().of<Linearisation>().beam_hardening.value.value_or(0) *
                            steps_per_unit));
  });

  auto* line = new QWidget;
  hbox(line, {plain_label("Flatten cupping"), {slider, 1}}, QMargins());
  return line;
}

}  // namespace feldspar
