#pragma once

#include <QObject>
#include <functional>

#include "ui/kit/qt_forward.h"
#include "ui/session/models/field_state.h"
#include "ui/session/models/scan_model.h"

namespace feldspar {

class ProvenanceBadge;

/// One option's line of the form. Its editor has the option's name as its object name.
class OptionField : public QObject {
 public:
  /// Appends the line to `grid`.
  OptionField(ScanModel& model, const OptionSpec& spec, QGridLayout& grid);

 private:
  QWidget* make_check_box();
  QWidget* make_combo_box();
  QWidget* make_file_button();
  QWidget* make_value_box();
  void set(const OptionValue& value, ScanModel::Edit edit = ScanModel::Edit::whole);
  void refresh();

  ScanModel& model_;
  const OptionSpec& spec_;
  FieldState state_;
  std::function<void()> show_state_;
  QWidget* editor_ = nullptr;
  ProvenanceBadge* badge_ = nullptr;
  QToolButton* button_;
  QLabel* refusal_;
};

}  // namespace feldspar
