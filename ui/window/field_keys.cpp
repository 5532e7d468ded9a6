#include <QAbstractSpinBox>
#include <QKeyEvent>
#include <QLineEdit>

#include "ui/window/window_parts.h"

namespace feldspar {

namespace {

class FieldKeys : public QObject {
 public:
  using QObject::QObject;

  bool eventFilter(QObject* watched, QEvent* event) override {
    if (event->type() != QEvent::ShortcutOverride) return false;
    const auto* widget = qobject_cast<QWidget*>(watched);
    if (widget == nullptr || widget->window() != parent()) return false;
    auto* line = qobject_cast<QAbstractSpinBox*>(watched) != nullptr
                     ? watched->findChild<QLineEdit*>()
                     : qobject_cast<QLineEdit*>(watched);
    const auto* key = static_cast<QKeyEvent*>(event);
    if (line != nullptr && (key->key() == Qt::Key_Return || key->key() == Qt::Key_Enter))
      line->setModified(false);
    const bool undoes = key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo);
    return key->keyCombination() == (Qt::CTRL | Qt::Key_E) ||
           (undoes && (line == nullptr || !line->isModified()));
  }
};

}  // namespace

void leave_shortcuts_to(QWidget& window) { qApp->installEventFilter(new FieldKeys(&window)); }

}  // namespace feldspar
