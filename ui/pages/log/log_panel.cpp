#include "ui/pages/log/log_panel.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QScrollBar>
#include <QTreeView>

#include "ui/kit/widgets.h"
#include "ui/session/models/log_model.h"

namespace feldspar {

QWidget* make_log_panel(LogModel& log) {
  QTreeView* view = table_view(log);
  view->setHeaderHidden(true);
  view->setColumnWidth(0, view->fontMetrics().horizontalAdvance("00:00:00") + 16);
  QAction* copy = make_action(view, "copy log", "copy", "Copy the Log", {},
                              [&log] { QGuiApplication::clipboard()->setText(log.text()); });
  view->addAction(copy);
  view->setContextMenuPolicy(Qt::ActionsContextMenu);
  // Not when a row is added: a hidden view has no range yet.
  QScrollBar* bar = view->verticalScrollBar();
  QObject::connect(bar, &QScrollBar::rangeChanged, bar,
                   [bar](int, int last) { bar->setValue(last); });
  return view;
}

}  // namespace feldspar
