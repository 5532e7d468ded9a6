#include "ui/pages/volume/results_panel.h"

#include <QAction>
#include <QHeaderView>
#include <QToolButton>
#include <QTreeView>

#include "ui/kit/layouts.h"
#include "ui/kit/widgets.h"
#include "ui/session/models/results_model.h"

namespace feldspar {

ResultsPanel::ResultsPanel(ResultsModel& results) {
  QTreeView* view = table_view(results, "Volumes are listed here.");
  view->setObjectName("results");
  view->setHeaderHidden(true);
  view->setTextElideMode(Qt::ElideMiddle);
  view->header()->setStretchLastSection(false);
  view->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  view->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);

  QAction* remove =
      make_action(this, "remove result", "remove", "Remove",
                  plain_tip("Take this result off the list (Delete). Undo brings it back until the "
                            "next run needs its memory. Exported files stay."),
                  [&results] { results.remove(results.current_row()); });
  remove->setShortcut(QKeySequence::Delete);
  remove->setShortcutContext(Qt::WidgetShortcut);
  remove->setEnabled(false);
  view->addAction(remove);
  view->setContextMenuPolicy(Qt::ActionsContextMenu);

  hbox(this, {view, {icon_button(remove), 0, Qt::AlignTop}}, QMargins(2, 2, 2, 2), 2);

  connect(view->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [&results](const QModelIndex& index) {
            // There is no current row while one is being removed, and a view takes one with the
            // focus.
            const bool moved = results.current() != nullptr && index.row() != results.current_row();
            if (index.isValid() && moved) results.set_current(index.row());
          });
  connect(view, &QTreeView::pressed, this, [&results](const QModelIndex& index) {
    if (results.current() == nullptr) results.set_current(index.row());
  });
  connect(view, &QTreeView::clicked, this, &ResultsPanel::chosen);
  connect(&results, &ResultsModel::current_changed, this, [&results, view, remove] {
    view->setCurrentIndex(results.index(results.current_row(), 0));
    remove->setEnabled(results.current() != nullptr);
  });
}

}  // namespace feldspar
