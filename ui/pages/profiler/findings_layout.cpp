#include <QSplitter>

#include "ui/kit/layouts.h"
#include "ui/pages/profiler/page_view.h"

namespace feldspar {

void lay_out_findings(QWidget& panel, QLayout* bar, QWidget* findings, QWidget* figures) {
  auto* body = new QSplitter;
  body->addWidget(findings);
  body->addWidget(figures);
  body->setSizes({2400, 7600});
  vbox(&panel, {bar, {body, 1}}, QMargins(4, 4, 4, 4), 4);
}

}  // namespace feldspar
