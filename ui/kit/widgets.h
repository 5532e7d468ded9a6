#pragma once

#include <QString>
#include <functional>

#include "ui/kit/file_dialogs.h"
#include "ui/kit/qt_forward.h"

// Small parts that several panels share.
namespace feldspar {

/// A plain label in bold, `scale` times the usual size.
QLabel* heading_label(const QString& text, double scale = 1);

/// Makes a label wrap, without letting a long word widen its panel.
QLabel* wrapping(QLabel* label);

/// A line of plain text that takes what width there is, and ends in an ellipsis if that is too
/// little.
QLabel* eliding_label();

/// An action that `parent` owns. `name` is its object name; `icon_name` may be empty.
QAction* make_action(QWidget* parent, const char* name, const QString& icon_name,
                     const QString& text, const QString& tip, const std::function<void()>& run);

/// Shows the action's icon and text.
QToolButton* action_button(QAction* action);

/// Flat, with the icon alone.
QToolButton* icon_button(QAction* action);
/// A flat list with columns, of which the last takes the spare width. It shows `hint` while empty.
QTreeView* table_view(QAbstractItemModel& model, const QString& hint = {});

/// Adds a button that fills `edit` with what `choose` returns, unless that is empty.
void add_browse_button(QLineEdit* edit, const std::function<QString()>& choose);

/// Gives a list a menu of its actions, whose keys work while it has the focus.
void add_context_actions(QTreeView* view, const QList<QAction*>& actions);
/// Edits the name in the list's current row (F2).
QAction* rename_action(QTreeView* view, const char* name);

/// Tests find a widget by its name.
template <typename Widget>
Widget* named(Widget* widget, const QString& name, const QString& tip = {}) {
  widget->setObjectName(name);
  if (!tip.isEmpty()) widget->setToolTip(tip);
  return widget;
}

}  // namespace feldspar
