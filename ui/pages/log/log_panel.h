#pragma once

class QWidget;

namespace feldspar {

class LogModel;

QWidget* make_log_panel(LogModel& log);

}  // namespace feldspar
