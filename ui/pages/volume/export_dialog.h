#pragma once

#include <QDialog>

#include "recon/volume/histogram.h"
#include "ui/kit/qt_forward.h"
#include "ui/session/jobs/export_volume.h"

namespace feldspar {

class ValueBox;

/// Asks where and how a volume is to be stored.
class ExportDialog : public QDialog {
  Q_OBJECT

 public:
  struct Subject {
    QString name;
    Index3 size{};
    bool resampled = false;  ///< `size` is then the most that it can be.
    QString unit;            ///< Of the values and the window.
    ValueRange display_window;
    OutputOptions last_output;
  };

  ExportDialog(const Subject& subject, QWidget* parent);

  /// The region is the caller's to fill in.
  ExportRequest request() const;
  void accept() override;

 private:
  QLayout* make_range_row();
  void set_range(ValueRange range);
  void follow_format();
  void follow_file_name();
  void refresh();
  bool in_hounsfield_units() const { return subject_.unit == hounsfield_unit; }
  std::optional<SampleType> sample_type() const;
  bool has_range() const;
  /// What is wrong with the entries; empty if nothing is.
  QString objection() const;

  Subject subject_;
  QLineEdit* file_;
  QComboBox* format_;
  QComboBox* type_;
  QWidget* range_;
  ValueBox* low_;
  ValueBox* high_;
  ValueBox* water_;
  QLabel* summary_;
  bool overwrite_ = false;
};

}  // namespace feldspar
