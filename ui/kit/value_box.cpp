#include "ui/kit/value_box.h"

#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>

#include "ui/kit/layouts.h"
#include "ui/kit/theme.h"

namespace feldspar {

ValueBox::ValueBox(const QString& unit, bool steps) {
  setButtonSymbols(steps ? UpDownArrows : NoButtons);
  setFocusPolicy(Qt::StrongFocus);
  // A scan that is dropped here is meant for the window.
  lineEdit()->setAcceptDrops(false);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  connect(this, &QAbstractSpinBox::editingFinished, this, &ValueBox::finish_typing);
  connect(lineEdit(), &QLineEdit::textEdited, this, [this] { typing_ = true; });
  if (unit.isEmpty()) return;

  QLabel* label = muted_label(unit);
  hbox(lineEdit(), {{label, 0, Qt::AlignRight}}, QMargins(0, 0, 2, 0));
  lineEdit()->setTextMargins(0, 0, label->sizeHint().width() + 4, 0);
}

void ValueBox::show_value(const QString& text) {
  if (typing_ || text == this->text()) return;
  lineEdit()->setText(text);
  lineEdit()->setCursorPosition(0);
}

void ValueBox::finish_typing() {
  if (std::exchange(typing_, false)) Q_EMIT entered(text());
}

void ValueBox::stepBy(int steps) {
  finish_typing();
  Q_EMIT stepped(steps);
}

QAbstractSpinBox::StepEnabled ValueBox::stepEnabled() const {
  return buttonSymbols() == NoButtons ? StepNone : StepUpEnabled | StepDownEnabled;
}

void ValueBox::wheelEvent(QWheelEvent* event) {
  // Scrolling the form must not change the values that pass under the pointer.
  if (hasFocus()) return QAbstractSpinBox::wheelEvent(event);
  event->ignore();
}

}  // namespace feldspar
