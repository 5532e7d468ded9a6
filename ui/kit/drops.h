#pragma once

#include <QStringList>
#include <functional>

class QWidget;

namespace feldspar {

/// Calls `dropped` with the files and folders that are dropped on `widget`.
void accept_drops(QWidget* widget, std::function<void(const QStringList&)> dropped);

}  // namespace feldspar
