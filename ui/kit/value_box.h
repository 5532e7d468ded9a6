#pragma once

#include <QAbstractSpinBox>

namespace feldspar {

/// A line of text with a unit and, if wanted, arrows. What the text means is its owner's business.
class ValueBox : public QAbstractSpinBox {
  Q_OBJECT

 public:
  ValueBox(const QString& unit, bool steps);

  using QAbstractSpinBox::lineEdit;
  /// Leaves alone what the user is in the middle of typing.
  void show_value(const QString& text);

  void stepBy(int steps) override;

 Q_SIGNALS:
  void entered(const QString& text);
  void stepped(int steps);

 protected:
  StepEnabled stepEnabled() const override;

  void wheelEvent(QWheelEvent* event) override;

 private:
  void finish_typing();

  /// QLineEdit::isModified() will not do, because Return clears it before editingFinished().
  bool typing_ = false;
};

}  // namespace feldspar
