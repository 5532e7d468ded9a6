#pragma once

#include "ui/pages/page.h"

namespace feldspar {

class ImageView;
class Runner;

/// The middle slice and the residual of an iterative run, as it goes.
class IterationsPage : public Page {
 public:
  explicit IterationsPage(Runner& runner);

  ImageView& view() const { return *view_; }
  std::vector<ViewerModel*> models() const override;

 private:
  ImageView* view_;
};

}  // namespace feldspar
