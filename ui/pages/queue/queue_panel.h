#pragma once

#include <QWidget>

#include "ui/kit/qt_forward.h"

namespace feldspar {

class Workspace;

/// Lines up scans, and says how they are all to be treated.
class QueuePanel : public QWidget {
 public:
  explicit QueuePanel(Workspace& workspace);

  void add(const QStringList& paths);
  /// That of the selected scan's folder, in the browser.
  void open_summary();

 private:
  QLayout* make_buttons();
  QLayout* make_settings();
  void open_current();
  void list_presets();
  int entry_for(const QString& file);
  void choose_template(int index);
  void remove_selected();
  void store_settings();
  void show_settings();

  Workspace& workspace_;
  QTreeView* view_;
  QComboBox* template_;
  QCheckBox* lend_;
  QLineEdit* folder_;
  QComboBox* format_;
};

}  // namespace feldspar
