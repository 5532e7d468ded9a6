#pragma once

#include <QWidget>

#include "ui/kit/qt_forward.h"

namespace feldspar {

struct Result;

/// Stands in for the scan's form beside a volume that is not that scan's.
class VolumeCard : public QWidget {
  Q_OBJECT

 public:
  VolumeCard();
  /// `open_scan` names the scan whose form is hidden; it is empty if there is none.
  void show_volume(const Result& result, const QString& open_scan);

 Q_SIGNALS:
  void recipe_wanted();
  void form_wanted();

 private:
  QLabel* name_;
  QLabel* facts_;
  QPushButton* own_scan_;
  QPushButton* back_;
};

}  // namespace feldspar
