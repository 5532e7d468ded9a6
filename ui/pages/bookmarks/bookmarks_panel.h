#pragma once

#include <QWidget>

namespace feldspar {

class ResultsModel;
class ViewerModel;

/// The current result's named views. A click shows one, and a tick puts it into the report.
class BookmarksPanel : public QWidget {
  Q_OBJECT

 public:
  BookmarksPanel(ResultsModel& results, ViewerModel& viewer);

  void add_bookmark();

 Q_SIGNALS:
  void viewer_wanted();

 private:
  void go_to(int row);

  ResultsModel& results_;
  ViewerModel& viewer_;
};

}  // namespace feldspar
