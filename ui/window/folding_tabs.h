#pragma once

#include <QTabWidget>

namespace feldspar {

/// Tabs that fold down to their bar, which leaves a laptop's height to the pictures. A click on any
/// tab unfolds them, and one on the open tab folds them.
class FoldingTabs : public QTabWidget {
  Q_OBJECT

 public:
  FoldingTabs();

  bool folded() const { return folded_; }
  void set_folded(bool folded);

  QSize minimumSizeHint() const override;

 protected:
  bool event(QEvent* event) override;

 Q_SIGNALS:
  void unfolded();

 private:
  QAction* toggle_;
  bool folded_ = false;
};

}  // namespace feldspar
