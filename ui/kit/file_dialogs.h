#pragma once

#include <QStringList>

class QWidget;

// Each starts at `start` or else in the folder last used, and gives nothing if the user declines.
namespace feldspar {

QString ask_open_path(QWidget* parent, const QString& title, const QString& filter = {},
                      const QString& start = {});
QStringList ask_open_paths(QWidget* parent, const QString& title, const QString& start = {});
/// It shows the files too, so that a scan's folder can be told from its parent.
QString ask_folder(QWidget* parent, const QString& title);

enum class Replacing { ask, unasked };
/// Adds the suggestion's suffix to a name with none.
QString ask_save_path(QWidget* parent, const QString& title, const QString& suggestion,
                      const QString& filter, Replacing replacing = Replacing::ask);

QString last_folder();
/// Returns `path`.
QString remember_folder_of(const QString& path);

}  // namespace feldspar
