#pragma once

#include <QString>

#include "ui/kit/qt_forward.h"

namespace feldspar {

class ViewerModel;

/// `name` is both its icon's and its own.
QAction* add_tool_action(QToolBar& bar, const QString& name, const QString& text);
/// One button for each MouseMode.
void add_mouse_modes(QToolBar& bar, ViewerModel& model);

}  // namespace feldspar
