#pragma once

#include <gtest/gtest.h>

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QHBoxLayout>
#include <QToolBar>

#include "tests/support/volumes.h"
#include "tests/ui/support/pixels.h"
#include "ui/viewer/display_panel.h"
#include "ui/viewer/slices/slice_view.h"
#include "ui/viewer/volume_viewer.h"

namespace feldspar {

/// Of the bead, in the scanner frame.
inline constexpr Vec3 bead_place{10.5, 5.5, 13.5};

/// A viewer and its panel on screen, and a 48 mm cube that holds a faint ball with one bright bead.
class Viewer : public testing::Test {
 protected:
  static constexpr double side_mm = 48, ball = 0.02, bead = 0.1;

  static std::shared_ptr<Volume> bead_at(Vec3 place, const Grid& grid = cube()) {
    return volume_from(grid, [&](Vec3 p) {
      return length(p - place) < 3.2 ? bead : length(p) < 22 ? ball : 0;
    });
  }
  static Grid cube() { return centred_grid({48, 48, 48}, {1, 1, 1}); }
  /// Only the bead is pure white; lettering is a little darker.
  static bool is_white(QRgb pixel) { return pixel == qRgb(255, 255, 255); }

  void SetUp() override {
    auto* layout = new QHBoxLayout(&window);
    layout->addWidget(&viewer, 1);
    viewer.tool_bar().setOrientation(Qt::Vertical);
    layout->addWidget(&viewer.tool_bar());
    viewer.tool_bar().show();
    layout->addWidget(new DisplayPanel(model));
    window.resize(1000, 760);
    window.show();
    ASSERT_TRUE(QTest::qWaitForWindowExposed(&window));
  }

  void settle() {
    ASSERT_TRUE(QTest::qWaitFor([this] { return !viewer.busy(); }, 120'000));
    QTest::qWait(1);
  }

  /// With the 3D view off, which saves the time that software OpenGL takes.
  void show_slices(std::shared_ptr<const Volume> volume, Frame frame = Frame::axis_z) {
    model.set_scene({.mode = RenderMode::off});
    viewer.set_volume(std::move(volume), frame);
    model.set_window({0, 0.08});
    settle();
  }

  template <typename Widget = QWidget>
  Widget& child(const QString& name) {
    auto* found = window.findChild<Widget*>(name);
    if (!found) throw std::logic_error("There is no " + name.toStdString());
    return *found;
  }

  void click(const QString& name) {
    QWidget& widget = child(name);
    QTest::mouseClick(&widget, Qt::LeftButton, {}, {8, widget.height() / 2});
    settle();
  }

  void choose(const QString& name, const QString& text) {
    auto& box = child<QComboBox>(name);
    const int wanted = box.findText(text);
    ASSERT_GE(wanted, 0);
    for (int n = 0; n < box.count() && box.currentIndex() != wanted; ++n) {
      QTest::keyClick(&box, box.currentIndex() < wanted ? Qt::Key_Down : Qt::Key_Up);
    }
    settle();
  }

  void type(const QString& name, const QString& text) {
    auto& box = child<QDoubleSpinBox>(name);
    box.selectAll();
    QTest::keyClicks(&box, text);
    QTest::keyClick(&box, Qt::Key_Return);
    settle();
  }

  /// Where a fitted view should show a point, worked out without the view's own mapping.
  static QPointF expected_place(const QWidget& view, double right_mm, double up_mm) {
    const double px_per_mm = (std::min(view.width(), view.height()) - 12) / side_mm;
    return QRectF(view.rect()).center() + px_per_mm * QPointF(right_mm, -up_mm);
  }

  static double miss_px(QWidget& view, double right_mm, double up_mm) {
    const std::optional<QPointF> seen = centre_of_pixels(view, is_white);
    return seen ? QLineF(*seen, expected_place(view, right_mm, up_mm)).length() : 1e9;
  }

  QWidget window;
  VolumeViewer viewer;
  ViewerModel& model = viewer.model();
  SliceView& axial = viewer.slice_view(SliceKind::axial);
  SliceView& coronal = viewer.slice_view(SliceKind::coronal);
  SliceView& sagittal = viewer.slice_view(SliceKind::sagittal);
};

}  // namespace feldspar
