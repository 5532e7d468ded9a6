#pragma once

#include "ui/session/models/workspace.h"

namespace feldspar {

class MainWindow;

/// Has the window's banner tell of failures, and of what else needs a word from the user.
void connect_notices(MainWindow& window);

/// Says that the volume needs a file, and offers to choose one until `about` next succeeds.
void offer_file_run(MainWindow& window, Activity about, const QString& message);

}  // namespace feldspar
