#pragma once

namespace feldspar {

class MainWindow;

/// Buttons for the steps of the work, made from the actions of the menus.
void add_tool_bar(MainWindow& window);

}  // namespace feldspar
