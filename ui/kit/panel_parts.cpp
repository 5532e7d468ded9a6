#include "ui/kit/panel_parts.h"

#include <QLabel>
#include <QScrollArea>
#include <QWheelEvent>

#include "recon/volume/ticks.h"
#include "ui/kit/layouts.h"
#include "ui/kit/theme.h"

namespace feldspar {

NumberBox::NumberBox(const QString& name, const QString& tip,
                     const std::function<void(double)>& edited) {
  setObjectName(name);
  setToolTip(tip);
  setRange(-1e12, 1e12);
  setKeyboardTracking(false);
  setFocusPolicy(Qt::StrongFocus);
  // The size hint would make room for the largest number in the range.
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  setMinimumWidth(fontMetrics().horizontalAdvance("-000.000") + 24);
  connect(this, &QDoubleSpinBox::valueChanged, this, edited);
}

void NumberBox::show_value(double value, double scale, const QString& unit) {
  const QSignalBlocker blocker(this);
  const QString wanted_suffix = unit.isEmpty() ? unit : ' ' + unit;
  const int wanted_decimals = decimals_for(scale / 500);
  // Each of these would discard what the user is typing.
  if (suffix() != wanted_suffix) setSuffix(wanted_suffix);
  if (decimals() != wanted_decimals) setDecimals(wanted_decimals);
  if (textFromValue(value) == textFromValue(this->value()) && hasFocus()) return;
  setSingleStep(round_step_below(scale / 50));
  setValue(value);
}

// Scrolling the panel must not change the numbers that pass under the pointer.
void NumberBox::wheelEvent(QWheelEvent* event) {
  if (hasFocus()) return QDoubleSpinBox::wheelEvent(event);
  event->ignore();
}

QComboBox* choice_box(const QString& name, const QStringList& choices, const QString& tip,
                      const std::function<void(int)>& chosen) {
  auto* box = new QComboBox;
  box->setObjectName(name);
  box->addItems(choices);
  box->setToolTip(tip);
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  box->setMinimumContentsLength(8);
  QObject::connect(box, &QComboBox::activated, box, chosen);
  return box;
}

QCheckBox* check_box(const QString& name, const QString& text, const QString& tip,
                     const std::function<void(bool)>& clicked) {
  auto* box = new QCheckBox(text);
  box->setObjectName(name);
  box->setToolTip(tip);
  QObject::connect(box, &QCheckBox::clicked, box, clicked);
  return box;
}

QWidget* section_heading(const QString& text) {
  QLabel* label = plain_label(text);
  QFont font = label->font();
  font.setWeight(QFont::DemiBold);
  label->setFont(font);
  label->setContentsMargins(0, 6, 0, 0);
  return label;
}

QFormLayout* panel_form(QWidget* parent) {
  auto* form = new QFormLayout(parent);
  form->setContentsMargins(10, 4, 10, 10);
  form->setVerticalSpacing(5);
  form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  return form;
}

void fill_scrolling(QWidget& panel, QWidget* content) {
  auto* scroll = new QScrollArea;
  scroll->setWidgetResizable(true);
  scroll->setFrameShape(QFrame::NoFrame);
  scroll->setWidget(content);
  vbox(&panel, {scroll}, QMargins());
}

}  // namespace feldspar
