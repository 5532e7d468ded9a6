#pragma once

#include <QWidget>
#include <map>

#include "ui/kit/qt_forward.h"

namespace feldspar {

class ScanModel;
class VolumeCard;
struct Result;

/// What the scan is, a form of every option in option_table(), and what a run will take.
class ScanPanel : public QWidget {
  Q_OBJECT

 public:
  explicit ScanPanel(ScanModel& model);

  /// Adds a line of your own at the end of a group of options, such as "grid".
  void add_to_section(const QString& group, QWidget* widget);
  void offer_presets(QMenu* menu);
  /// Puts the cursor in the first field that must be filled in.
  void ask_for_missing();
  /// Describes a volume in place of the form; null brings the form back.
  void show_instead(const Result* result);

 Q_SIGNALS:
  void form_wanted();
  /// The scan of the volume that is described.
  void recipe_wanted();

 private:
  QGridLayout& section(const QString& group);
  QLayout* make_heading();
  void show_scan();
  void show_estimate();

  ScanModel& model_;
  QWidget* sheet_;
  VolumeCard* card_;
  QToolButton* earlier_;
  QToolButton* presets_;
  QLabel* name_;
  QLabel* summary_;
  QLabel* needs_;
  QLabel* estimate_;
  QVBoxLayout* form_;
  std::map<QString, QGridLayout*> sections_;
};

}  // namespace feldspar
