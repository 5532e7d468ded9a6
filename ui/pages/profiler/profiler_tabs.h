#pragma once

#include <functional>

#include "ui/kit/qt_forward.h"

namespace feldspar {

class Workspace;

/// Adds the Profiler and Machine tabs, which follow the workspace's runs, and returns the menu that
/// leads to them. `show_tab` brings a tab into view.
QMenu* add_profiler_tabs(QTabWidget& tabs, Workspace& workspace,
                         const std::function<void(QWidget*)>& show_tab);

}  // namespace feldspar
