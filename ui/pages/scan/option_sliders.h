#pragma once

class QWidget;

namespace feldspar {

class ScanModel;

/// A line for the form: beam-hardening, to be dragged until the preview is flat.
QWidget* make_hardening_slider(ScanModel& model);
/// The same for the strength of PWLS.
QWidget* make_strength_slider(ScanModel& model);

}  // namespace feldspar
