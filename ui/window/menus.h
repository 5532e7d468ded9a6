#pragma once

#include <QList>

class QAction;

namespace feldspar {

class MainWindow;

/// Fills the menu bar, and keeps its actions enabled as they should be. Returns
/// the actions that the welcome page offers.
QList<QAction*> add_menus(MainWindow& window);

}  // namespace feldspar
