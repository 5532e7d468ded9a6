#include "ui/pages/bookmarks/bookmarks_panel.h"

#include <QToolButton>
#include <QTreeView>

#include "ui/kit/layouts.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets.h"
#include "ui/session/models/results_model.h"
#include "ui/viewer/viewer_model.h"

namespace feldspar {
namespace {

class BookmarkList final : public TableModel<Bookmark> {
 public:
  BookmarkList(ResultsModel& results, QObject* parent)
      : TableModel({"Bookmark"}), results_(results) {
    setParent(parent);
    for (const auto change : {&ResultsModel::current_changed, &ResultsModel::edited})
      connect(&results, change, this, &BookmarkList::follow);
  }

  Qt::ItemFlags flags(const QModelIndex& index) const override {
    return TableModel::flags(index) | Qt::ItemIsEditable | Qt::ItemIsUserCheckable;
  }

  bool setData(const QModelIndex& index, const QVariant& value, int role) override {
    const bool ticking = role == Qt::CheckStateRole;
    if (!ticking && value.toString().trimmed().isEmpty()) return false;
    results_.inspect(ticking ? "Tick a bookmark" : "Rename a bookmark",
                     [&](Inspection& inspection) {
                       Bookmark& bookmark = inspection.bookmarks.at(index.row());
                       if (ticking) bookmark.in_report = value == Qt::Checked;
                       if (!ticking) bookmark.name = value.toString().simplified().toStdString();
                     });
    return true;
  }

 private:
  void follow() {
    const std::vector<Bookmark> wanted = results_.current() != nullptr
                                             ? results_.current()->inspection.bookmarks
                                             : std::vector<Bookmark>();
    while (rows().size() > wanted.size()) erase_row(rowCount() - 1);
    for (int row = 0; const Bookmark& bookmark : wanted) {
      row < rowCount() ? replace_row(row, bookmark) : append_row(bookmark);
      ++row;
    }
  }

  QVariant cell(const Bookmark& bookmark, int /*column*/, int role) const override {
    if (role == Qt::CheckStateRole) return bookmark.in_report ? Qt::Checked : Qt::Unchecked;
    return role == Qt::DisplayRole || role == Qt::EditRole ? qt_text(bookmark.name) : QVariant();
  }

  ResultsModel& results_;
};

}  // namespace

BookmarksPanel::BookmarksPanel(ResultsModel& results, ViewerModel& viewer)
    : results_(results), viewer_(viewer) {
  QTreeView* list =
      named(table_view(*new BookmarkList(results, this), "Ctrl+B keeps the present view here."),
            "bookmarks", "Click to show. Those with a tick go into the report.");
  list->setHeaderHidden(true);
  const auto on_current = [this, list](const char* action, auto change) {
    return [=, this] {
      const int row = list->currentIndex().row();
      if (row >= 0) results_.inspect(action, [&](Inspection& all) { change(all.bookmarks, row); });
    };
  };
  QAction* add = make_action(this, "new bookmark", "add", "Add Bookmark",
                             "Keep the present view (Ctrl+B)", [this] { add_bookmark(); });
  QAction* renew = make_action(this, "renew bookmark", {}, "Replace with the Present View", {},
                               on_current("Replace a bookmark", [this](auto& all, int row) {
                                 all[row].view = viewer_.view();
                               }));
  QAction* remove = make_action(
      this, "remove bookmark", "remove", "Remove", "Remove (Delete)",
      on_current("Remove a bookmark", [](auto& all, int row) { all.erase(all.begin() + row); }));
  remove->setShortcut(QKeySequence::Delete);
  add_context_actions(list, {add, rename_action(list, "rename bookmark"), renew, remove});
  hbox(this, {list, vbox(nullptr, {icon_button(add), icon_button(remove), spring}, {}, 0)},
       QMargins(2, 2, 2, 2), 2);
  for (const auto chosen : {&QTreeView::clicked, &QTreeView::activated})
    connect(list, chosen, this, [this](const QModelIndex& index) { go_to(index.row()); });
}

void BookmarksPanel::add_bookmark() {
  const Result* result = results_.current();
  if (result == nullptr || result->volume != viewer_.data().volume) return;
  results_.inspect("Bookmark", [this](Inspection& inspection) {
    std::string name;
    int number = 0;
    do {
      name = "View " + std::to_string(++number);
    } while (std::ranges::count(inspection.bookmarks, name, &Bookmark::name) > 0);
    inspection.bookmarks.push_back({name, viewer_.view()});
  });
}

void BookmarksPanel::go_to(int row) {
  Q_EMIT viewer_wanted();
  if (results_.current()->volume != viewer_.data().volume) return;
  const ViewState view = results_.current()->inspection.bookmarks.at(row).view;
  results_.inspect("Alignment to a bookmark",
                   [&](Inspection& inspection) { inspection.alignment = view.alignment; });
  viewer_.restore_view(view);
}

}  // namespace feldspar
