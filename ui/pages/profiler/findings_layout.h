#pragma once

class QLayout;
class QWidget;

namespace feldspar {

/// Fills `panel` with a bar of buttons and, under it, findings beside the figures they come from.
void lay_out_findings(QWidget& panel, QLayout* bar, QWidget* findings, QWidget* figures);

}  // namespace feldspar
