#pragma once

#include <QTextBrowser>
#include <functional>

#include "recon/diagnostics/findings/finding.h"
#include "recon/diagnostics/machine/machine_text.h"
#include "ui/kit/qt_forward.h"

namespace feldspar {

/// Text to read and copy. It is composed again when the theme's colours change.
class PageView : public QTextBrowser {
 public:
  PageView();

  /// `if_none` stands in for an empty list.
  void show_findings(const Findings& findings, const QString& if_none);
  /// In as many columns as there is room for.
  void show_lines(const std::vector<MachineLine>& lines);

 protected:
  void changeEvent(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void compose();

  std::function<QString()> html_;
  QString shown_;
};

/// Fills `panel` with a bar of buttons and, under it, findings beside the figures they come from.
void lay_out_findings(QWidget& panel, QLayout* bar, QWidget* findings, QWidget* figures);

}  // namespace feldspar
