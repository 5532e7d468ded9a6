#pragma once

#include <QStringList>

#include "ui/kit/theme.h"

// What the window remembers from one start to the next.
namespace feldspar {

/// Newest first.
QStringList recent_paths();
void add_recent_path(const QString& path);

Theme saved_theme();
void save_theme(Theme theme);

/// Each choice counts at once.
void show_preferences(QWidget& parent);

}  // namespace feldspar
