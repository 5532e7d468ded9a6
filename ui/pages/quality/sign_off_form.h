#pragma once

#include <QWidget>

class QComboBox;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace feldspar {

class Assessment;

/// The operator's name, notes and verdict, and the button that saves the report with them.
class SignOffForm : public QWidget {
 public:
  explicit SignOffForm(Assessment& assessment);

  /// A verdict must not pass from one volume to the next.
  void clear_verdict();

 private:
  void show_state();
  void save_report();

  Assessment& assessment_;
  QLineEdit* operator_;
  QComboBox* verdict_;
  QPlainTextEdit* notes_;
  QPushButton* save_;
};

}  // namespace feldspar
