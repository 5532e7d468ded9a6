#pragma once

class QWidget;

namespace feldspar {

/// Text fields claim Undo, Redo and Ctrl+E for themselves. This leaves those keys to the window,
/// except for Undo and Redo within a line that is still being typed.
void leave_shortcuts_to(QWidget& window);

}  // namespace feldspar
