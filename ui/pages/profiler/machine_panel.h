#pragma once

class QWidget;

namespace feldspar {

class MachineModel;

/// The machine's report and findings, kept fresh while it is in view, and the buttons that test,
/// measure and tune it.
QWidget* make_machine_panel(MachineModel& model);

}  // namespace feldspar
