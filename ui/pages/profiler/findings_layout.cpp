#include "ui/pages/profiler/findings_layout.h"

#include <QBoxLayout>
#include <QSplitter>

namespace feldspar {

void lay_out_findings(QWidget& panel, QLayout* bar, QWidget* findings, QWidget* figures) {
  auto* body = new QSplitter;
  body->addWidget(findings);
  body->addWidget(figures);
  body->setSizes({2400, 7600});
  auto* layout = new QVBoxLayout(&panel);
  layout->setContentsMargins(4, 4, 4, 4);
  layout->setSpacing(4);
  layout->addLayout(bar);
  layout->addWidget(body, 1);
}

}  // namespace feldspar
