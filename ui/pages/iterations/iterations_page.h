#pragma once

#include <QWidget>

namespace feldspar {

class ImageView;
class Runner;

/// The middle slice and the residual of an iterative run, as it goes.
class IterationsPage : public QWidget {
 public:
  explicit IterationsPage(Runner& runner);

  ImageView& view() const { return *view_; }

 private:
  ImageView* view_;
};

}  // namespace feldspar
