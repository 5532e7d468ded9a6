#include <QTabBar>
#include <QTabWidget>
#include <QTest>

#include "tests/ui/support/layout_faults.h"
#include "tests/ui/support/pixels.h"
#include "tests/ui/window/window_fixture.h"
#include "ui/pages/measure/measure_panel.h"
#include "ui/pages/measure/measurements_model.h"
#include "ui/pages/volume/volume_page.h"
#include "ui/viewer/slices/slice_view.h"
#include "ui/viewer/volume_viewer.h"

namespace feldspar::testing {
namespace {

class Layout : public Window, public ::testing::WithParamInterface<QSize> {
 protected:
  void SetUp() override {
    Window::SetUp();
    window->resize(GetParam());
  }

  void expect_sound(const QString& state) {
    settle();
    EXPECT_EQ(window->size(), GetParam()) << qPrintable(state) << " needs a larger screen";
    EXPECT_EQ(layout_faults(*window).join('\n').toStdString(), "") << qPrintable(state);
    if (const QString folder = qEnvironmentVariable("FELDSPAR_PICTURES"); !folder.isEmpty()) {
      window->grab().save(QString("%1/%2 %3.png").arg(folder).arg(GetParam().width()).arg(state));
    }
  }

  /// Every page and every panel, with the bottom tabs open.
  void look_at_all(const QString& state) {
    for (QTabWidget* tabs : window->findChildren<QTabWidget*>()) {
      const int front = tabs->currentIndex();
      for (int tab = 0; tab < tabs->count() && tabs->isVisible(); ++tab) {
        if (!tabs->isTabVisible(tab)) continue;
        tabs->setCurrentIndex(tab);
        window->show_tab(tabs->widget(tab));
        expect_sound(state + ", " + tabs->tabText(tab));
      }
      tabs->setCurrentIndex(front);
    }
  }
};

TEST_P(Layout, NothingOverlapsOrIsClippedWhileEmpty) {
  expect_sound("welcome");
  press(QKeySequence("Ctrl+3"));
  look_at_all("empty");
  write_bead_images(std_path(path("bare")), test_circle());
  drop({path("bare")});
  look_at_all("bare");
}

TEST_P(Layout, NothingOverlapsOrIsClippedWhenFilled) {
  open_bead_scan();
  for (const QString group : {"input", "reduce", "corrections", "filter", "method", "machine"}) {
    child<QToolButton>(group + " section").click();
  }
  click("auto-align");
  settle();
  click("sweep");
  expect_sound("sweep");
  click("choose region");
  expect_sound("region");
  click("reconstruct");
  settle();
  choose("method", "SART");
  type("iterations", "2");
  click("reconstruct");
  settle();
  drop({path("bead"), path("absent")});
  click("start queue");
  settle();
  press(QKeySequence("Ctrl+6"));
  click("reproject");
  settle();
  press(QKeySequence("Ctrl+3"));
  click("clip");

  look_at_all("filled");
}

TEST_P(Layout, TheMeasurePanelHoldsEveryKindOfMeasurement) {
  open_bead_scan();
  click("reconstruct");
  settle();
  window->show_tab(window->findChild<MeasurePanel*>());
  SliceView& axial = window->page<VolumePage>().viewer().slice_view(SliceKind::axial);
  for (const QString tool : {"distance", "circle", "profile", "rectangle"}) {
    click("measure-" + tool);
    expect_sound("before " + tool);
    drag_mouse(axial, axial.to_view({0, 0, 0}), axial.to_view({40, 30, 0}));
    expect_sound(tool);
  }
  EXPECT_EQ(window->measurements().rowCount(), 4);
}

INSTANTIATE_TEST_SUITE_P(Screens, Layout, ::testing::Values(QSize(1366, 768), QSize(1920, 1080)),
                         [](const auto& test) { return std::to_string(test.param.width()); });

TEST(LayoutFaults, AreFound) {
  QWidget parent;
  parent.resize(200, 100);
  (new QLabel("Far too long for its place", &parent))->setGeometry(0, 0, 30, 30);
  (new QWidget(&parent))->setGeometry(20, 20, 300, 30);
  parent.show();
  const QString faults = layout_faults(parent).join('\n');
  for (const char* kind : {"cuts its text", "is clipped", "overlaps"})
    EXPECT_TRUE(faults.contains(kind)) << kind;
}

}  // namespace

}  // namespace feldspar::testing
