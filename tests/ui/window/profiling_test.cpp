#include <QTabBar>
#include <QTextBrowser>
#include <QTreeView>

#include "tests/ui/window/window_fixture.h"

namespace feldspar::testing {
namespace {

TEST_F(Window, AReconstructionFillsTheProfiler) {
  open_bead_scan();
  const QAbstractItemModel& stages = *child<QTreeView>("stages").model();
  EXPECT_EQ(stages.rowCount(), 0) << "previews are not shown";
  click("reconstruct");
  settle();
  EXPECT_EQ(stages.match(stages.index(0, 0), Qt::DisplayRole, "backproject").size(), 1);
  EXPECT_FALSE(child<QTextBrowser>("run findings").toPlainText().contains("when the run ends"));
}

TEST_F(Window, OnALaptopTheBottomTabsStartFoldedAndAClickOpensThem) {
  window->resize(1366, 740);
  open_bead_scan();
  auto* bar = child("Activity").findChild<QTabBar*>();
  EXPECT_LT(child("Activity").height(), 50);
  for (const bool open : {true, false}) {
    QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(0).center());
    settle();
    EXPECT_EQ(child("stages").isVisible(), open);
    EXPECT_EQ(child("Activity").height() > 200, open);
  }
  EXPECT_EQ(window->size(), QSize(1366, 740));
}

}  // namespace
}  // namespace feldspar::testing
