#include "ui/viewer/pane.h"

#include <QLabel>
#include <QSlider>
#include <QToolButton>

#include "ui/kit/layouts.h"
#include "ui/kit/number_text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/viewer/annotations.h"
#include "ui/viewer/scene/scene_view.h"
#include "ui/viewer/slices/slice_view.h"

namespace feldspar {
namespace {

QToolButton* flat_button(const QString& text, const QString& tip) {
  auto* button = new QToolButton;
  button->setText(text);
  button->setToolTip(tip);
  button->setAutoRaise(true);
  return button;
}

void show_position(const SliceView& view, QSlider& slider, QLabel& label) {
  const ViewerModel& model = view.model();
  slider.setEnabled(!model.data().empty());
  if (model.data().empty()) return label.clear();

  const Vec3 forward = model.forward(view.kind());
  const double pitch_mm = voxel_pitch_mm(model.data().grid(), forward);
  const double position_mm = dot(model.crosshair(), forward);
  ValueRange reach{position_mm, position_mm};
  for (int corner = 0; corner < 8; ++corner) {
    const double along_mm = dot(model.bounds().corner(corner), forward);
    reach = {std::min(reach.low, along_mm), std::max(reach.high, along_mm)};
  }
  const QSignalBlocker blocker(slider);
  slider.setMaximum(qRound(reach.width() / pitch_mm) - 1);
  slider.setValue(static_cast<int>((position_mm - reach.low) / pitch_mm));
  slider.setProperty("shown", slider.value());

  const int axis = nearest_axis(forward);
  const QString name =
      is_along_an_axis(forward) ? QString(QChar('x' + axis)) : QObject::tr("oblique");
  label.setText(QStringLiteral("%1 %2 mm").arg(name, fixed_text(position_mm, 0.5 * pitch_mm)));
}

}  // namespace

QWidget* make_slice_slider(SliceView& view) {
  auto* strip = new QWidget;
  auto* slider = new QSlider(Qt::Horizontal);
  slider->setObjectName(qt_text(slice_name(view.kind())).toLower() + "-slider");
  slider->setToolTip(QObject::tr("Slice (mouse wheel, ↑ ↓, Page Up, Page Down)"));
  auto* label = new QLabel;
  label->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  label->setMinimumWidth(label->fontMetrics().horizontalAdvance("z -000.00 mm"));
  hbox(strip, {{slider, 1}, label}, QMargins());

  const auto show = [&view, slider, label] { show_position(view, *slider, *label); };
  QObject::connect(&view.model(), &ViewerModel::planes_changed, strip, show);
  QObject::connect(&view.model(), &ViewerModel::data_changed, strip, show);
  QObject::connect(slider, &QSlider::valueChanged, &view, [&view, slider](int slice) {
    view.model().step(view.kind(), slice - slider->property("shown").toInt());
  });
  show();
  return strip;
}

Pane::Pane(const QString& title, const QColor& colour, QWidget* view)
    : controls_(new QHBoxLayout), enlarge_(flat_button(tr("Enlarge"), {})) {
  auto* name = new QLabel(title);
  QFont bold = name->font();
  bold.setWeight(QFont::DemiBold);
  name->setFont(bold);
  auto* rule = new QWidget;
  rule->setFixedHeight(2);
  rule->setAutoFillBackground(true);
  rule->setPalette(QPalette(colour, colour));
  enlarge_->setObjectName("enlarge-" + title.toLower());
  show_enlarged(false);
  connect(enlarge_, &QToolButton::clicked, this, &Pane::enlarge_toggled);

  auto* header = new QWidget;
  header->setFixedHeight(enlarge_->sizeHint().height());
  hbox(header, {name, {controls_, 1}, enlarge_}, QMargins(8, 0, 2, 0), 8);
  vbox(this, {header, rule, {view, 1}}, QMargins(), 0);
  // All four get the same share of the grid, whatever their strips hold.
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  setMinimumSize(220, 120);
}

Pane::Pane(SliceView* view)
    : Pane(qt_text(slice_name(view->kind())), slice_colour(view->kind()), view) {
  controls_->addWidget(make_slice_slider(*view));
  connect(view, &SliceView::double_clicked, this, &Pane::enlarge_toggled);
}

Pane::Pane(SceneView* view) : Pane(tr("3D"), QColor(124, 148, 232), view) {
  controls_->setSpacing(0);
  controls_->addStretch();
  const auto add = [&](const QString& text, const QString& tip, std::optional<SliceKind> kind) {
    QToolButton* button = flat_button(text, tip);
    button->setObjectName("look-" + text.toLower());
    connect(button, &QToolButton::clicked, view, [view, kind] { view->look_along(kind); });
    controls_->addWidget(button);
  };
  add(tr("Top"), tr("Look as the axial slice does"), SliceKind::axial);
  add(tr("Front"), tr("Look as the coronal slice does"), SliceKind::coronal);
  add(tr("Side"), tr("Look as the sagittal slice does"), SliceKind::sagittal);
  connect(view, &SceneView::double_clicked, this, &Pane::enlarge_toggled);
}

void Pane::show_enlarged(bool enlarged) {
  enlarge_->setIcon(icon(enlarged ? "view-grid" : "view-enlarge"));
  enlarge_->setToolTip(enlarged ? tr("Show all four views (double-click)")
                                : tr("Show only this view (double-click)"));
}

}  // namespace feldspar
