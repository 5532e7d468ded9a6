#pragma once

#include <array>
#include <memory>

#include "ui/pages/page.h"

class QComboBox;

namespace feldspar {

class ResultsModel;
class SliceView;
class ViewerModel;
class WipeTool;

/// Two results side by side, as a wipe or as their difference, with one crosshair, zoom and window.
class ComparePage : public Page {
 public:
  enum class Mode { side_by_side, wipe, difference };
  enum Part { first, second, difference };

  explicit ComparePage(ResultsModel& results);

  SliceView& view(Part part) const { return *views_[part]; }
  /// For the window of A and B, or of their difference while that is shown.
  QWidget* make_display_panel() override;
  std::vector<ViewerModel*> models() const override;
  bool busy() const override;

 protected:
  void showEvent(QShowEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  ViewerModel& model(Part part) const;
  QWidget* make_tool_bar();
  void link(Part part);
  /// Passes what the user did in one view on to the others.
  void lead(Part part);
  void share_window(Part part);
  void choose_latest();
  void show_results();
  void show_difference_title();

  ResultsModel& results_;
  std::array<SliceView*, 3> views_{};
  std::array<QComboBox*, 2> choices_{};
  QComboBox* mode_ = nullptr;
  std::shared_ptr<WipeTool> wipe_;
  bool leading_ = false;
};

}  // namespace feldspar
