#pragma once

#include <QList>

#include "ui/session/models/workspace.h"

class QAction;

namespace feldspar {

class MainWindow;

/// Fills the menu bar, and keeps its actions enabled as they should be. Returns
/// the actions that the welcome page offers.
QList<QAction*> add_menus(MainWindow& window);

/// Buttons for the steps of the work, made from the actions of the menus.
void add_tool_bar(MainWindow& window);

/// Has the window's banner tell of failures, and of what else needs a word from the user.
void connect_notices(MainWindow& window);

/// Says that the volume needs a file, and offers to choose one until `about` next succeeds.
void offer_file_run(MainWindow& window, Activity about, const QString& message);

/// Text fields claim Undo, Redo and Ctrl+E for themselves. This leaves those keys to the window,
/// except for Undo and Redo within a line that is still being typed.
void leave_shortcuts_to(QWidget& window);

}  // namespace feldspar
