#pragma once

#include "ui/kit/qt_forward.h"
#include "ui/pages/page.h"

namespace feldspar {

class ImageView;
class Workspace;
struct Preview;

/// The live preview of one slice, and what the engine noticed about the scan.
class AlignPage : public Page {
 public:
  explicit AlignPage(Workspace& workspace);

  /// Above the picture; further tools go at its end.
  QToolBar& tool_bar() const { return *tool_bar_; }
  /// Below the picture.
  void add_panel(QWidget* panel);
  ImageView& view() const { return *view_; }
  std::vector<ViewerModel*> models() const override;
  bool busy() const override;

 private:
  void add_nudges();
  void show_preview(const Preview& preview);
  void show_plan();

  Workspace& workspace_;
  QToolBar* tool_bar_;
  ImageView* view_;
  QSlider* height_;
  QLabel* caption_;
  QListWidget* notes_;
  QVBoxLayout* panels_;
};

}  // namespace feldspar
