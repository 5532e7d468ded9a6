#pragma once

#include <QWidget>
#include <vector>

#include "ui/viewer/display_panel.h"

namespace feldspar {

/// A tab in the middle of the window.
class Page : public QWidget {
 public:
  /// Those whose display the user can change; the first is the main picture's.
  virtual std::vector<ViewerModel*> models() const = 0;
  /// For the Display tab, while this page is in front.
  virtual QWidget* make_display_panel() { return contrast_panel(*models().front()); }
  /// Buttons to go beside the pages' tabs while it is in front; may be null.
  virtual QWidget* tools() { return nullptr; }
  /// Whether it is about the current result rather than the open scan.
  virtual bool shows_result() const { return false; }
  /// True until its work is done and on the screen.
  virtual bool busy() const { return false; }
};

}  // namespace feldspar
