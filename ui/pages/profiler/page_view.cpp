#include "ui/pages/profiler/page_view.h"

#include <QEvent>
#include <QScrollBar>

#include "recon/diagnostics/report/figures.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/session/models/wording.h"

namespace feldspar {
namespace {

/// A profile may come from anywhere, so none of its text is taken for HTML.
QString escaped(std::string_view text) { return in_window_words(qt_text(text)).toHtmlEscaped(); }

QString coloured(Tone tone, const QString& html) {
  return QString("<span style='color:%1'>%2</span>").arg(tone_colour(tone).name(), html);
}

QString finding_html(const Finding& finding) {
  Tone tone = Tone::accent;
  if (finding.severity == Gravity::warning) tone = Tone::warning;
  if (finding.severity == Gravity::error) tone = Tone::error;
  QString label =
      capitalised(escaped(gravity_name(finding.severity))) + " (" + escaped(finding.id) + ")";
  if (finding.lost_s >= 0.05) label += ", about " + escaped(seconds_text(finding.lost_s)) + " lost";
  return QString("<p><b>%1</b><br><small>%2</small><br>%3<br><b>Remedy:</b> %4</p>")
      .arg(coloured(tone, escaped(finding.message)), coloured(Tone::muted, label),
           escaped(finding.evidence), escaped(finding.remedy));
}

QString lines_html(const std::vector<MachineLine>& lines, int columns) {
  const int rows_per_column = (static_cast<int>(lines.size()) + columns - 1) / columns;
  const QString cell =
      QString("<td width='%1%' style='padding-right:14px'><table>").arg(100 / columns);
  QString html = "<table width='100%'><tr>" + cell;
  int rows = 0;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const MachineLine& line = lines[index];
    const bool new_section = index == 0 || lines[index - 1].section != line.section;
    const bool new_column = rows == rows_per_column;
    if (new_column) {
      html += "</table></td>" + cell;
      rows = 0;
    }
    if (new_section || new_column) {
      html += "<tr><td colspan=2><b>" + escaped(line.section) + "</b></td></tr>";
    }
    html += QString("<tr><td style='white-space:nowrap; padding-right:8px'>%1</td><td>%2</td></tr>")
                .arg(coloured(Tone::muted, escaped(line.label)), escaped(line.value));
    ++rows;
  }
  return html + "</table></td></tr></table>";
}

}  // namespace

PageView::PageView() {
  setOpenLinks(false);
  setMinimumHeight(50);
  document()->setDocumentMargin(8);
}

void PageView::show_findings(const Findings& findings, const QString& if_none) {
  html_ = [findings, if_none] {
    QString html;
    for (const Finding& finding : findings) html += finding_html(finding);
    return findings.empty() ? coloured(Tone::muted, if_none.toHtmlEscaped()) : html;
  };
  compose();
}

void PageView::show_lines(const std::vector<MachineLine>& lines) {
  // In narrower columns the values would break within their words.
  html_ = [this, lines] {
    return lines_html(lines, std::max(1, width() / (42 * fontMetrics().averageCharWidth())));
  };
  if (!textCursor().hasSelection()) compose();
}

void PageView::changeEvent(QEvent* event) {
  QTextBrowser::changeEvent(event);
  if (event->type() == QEvent::PaletteChange && html_) compose();
}

void PageView::resizeEvent(QResizeEvent* event) {
  QTextBrowser::resizeEvent(event);
  if (html_) compose();
}

void PageView::compose() {
  const QString html = html_();
  if (html == shown_) return;
  const QPoint scrolled(horizontalScrollBar()->value(), verticalScrollBar()->value());
  setHtml(shown_ = html);
  horizontalScrollBar()->setValue(scrolled.x());
  verticalScrollBar()->setValue(scrolled.y());
}

}  // namespace feldspar
