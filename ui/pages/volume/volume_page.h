#pragma once

#include <functional>

#include "recon/volume/slicing.h"
#include "ui/kit/qt_forward.h"
#include "ui/pages/page.h"

namespace feldspar {

class Banner;
class VolumeViewer;
class Workspace;
struct Result;

/// The viewer, showing the current result or the volume that is being made.
class VolumePage : public Page {
 public:
  using Chosen = std::function<void(const Bounds&)>;

  explicit VolumePage(Workspace& workspace);

  VolumeViewer& viewer() const { return *viewer_; }
  /// Has the user drag a box on what is shown, and accept it with a button that says `verb`.
  void ask_for_region(const Bounds& start, const QString& verb, Chosen chosen);
  std::vector<ViewerModel*> models() const override;
  bool shows_result() const override { return true; }
  bool busy() const override;
  QWidget* make_display_panel() override;
  QWidget* tools() override;
  /// Has the result that is shown keep its view.
  void keep_view();

 private:
  void show_current();
  void show_inspection();
  void show_other(const std::function<void()>& show);
  void show_overview(const Result& overview);
  void set_region(const Bounds& region);

  Workspace& workspace_;
  VolumeViewer* viewer_;
  Banner* warnings_;
  QWidget* region_bar_;
  QLabel* region_text_;
  QPushButton* accept_;
  int shown_id_ = 0;  ///< 0 while the viewer shows no result.
  Bounds region_;
  Chosen chosen_;
};

}  // namespace feldspar
