#pragma once

#include <QWidget>
#include <map>

#include "ui/kit/qt_forward.h"

namespace feldspar {

class Assessment;
class Workspace;

/// The operator's name, notes and verdict, and the button that saves the report with them.
class SignOffForm : public QWidget {
 public:
  /// Each result keeps its own verdict and notes.
  SignOffForm(Assessment& assessment, Workspace& workspace);

 private:
  using Entry = std::pair<int, QString>;

  int result_id() const;
  void take_edit(const QString& what);
  void show_entry();
  void show_state();
  void save_report();

  Assessment& assessment_;
  Workspace& workspace_;
  std::map<int, Entry> entries_;
  QLineEdit* operator_;
  QComboBox* verdict_;
  QPlainTextEdit* notes_;
  QPushButton* save_;
};

}  // namespace feldspar
