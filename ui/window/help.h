#pragma once

namespace feldspar {

class MainWindow;

/// In a window of its own. The pages are part of the program, so it needs no files or network.
void show_manual(MainWindow& window);
void show_keys(MainWindow& window);

}  // namespace feldspar
