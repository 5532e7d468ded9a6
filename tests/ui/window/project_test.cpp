#include <QMessageBox>
#include <QTreeView>

#include "recon/io/writers/volume_writer.h"
#include "tests/ui/window/window_fixture.h"
#include "ui/pages/banner.h"
#include "ui/pages/measure/measurements_model.h"
#include "ui/pages/volume/volume_page.h"
#include "ui/viewer/slices/slice_view.h"
#include "ui/viewer/volume_viewer.h"
#include "ui/window/project_keeper.h"
#include "ui/window/recovery.h"

namespace feldspar::testing {
namespace {

namespace fs = std::filesystem;

class Projects : public Window {
 protected:
  ViewerModel& model() const { return window->page<VolumePage>().viewer().model(); }

  void reconstruct(const QString& scan) {
    write_bead_scan(std_path(path(scan)));
    drop({path(scan)});
    type("axis-offset", "0.25");
    click("reconstruct");
    settle();
  }

  void save_as(const QString& file) {
    answer_file_dialog(path(file));
    press(QKeySequence::Save);
    settle();
  }
};

TEST_F(Projects, KeepEverythingAndSurviveBeingMoved) {
  fs::create_directories(std_path(path("job")));
  reconstruct("outside");
  reconstruct("job/inside");
  ResultsModel* results = &workspace->results();
  results->setData(results->index(1, 0), "Gehäuse <2>/b");
  results->inspect("Turn", [](Inspection& inspection) {
    inspection.alignment = Rotation::by_angles({5, 0, 30});
    inspection.sign_off.customer = "Åsa & Co";
  });
  results->set_labels(results->current()->id, results->rows()[0].id);
  window->measurements().add({.points = {{0, 0, 0}, {30, 40, 0}}});
  model().set_window({0.01, 0.05});
  model().set_crosshair({10, 20, 30});
  model().cut_open(Cut::free);
  press(QKeySequence("Ctrl+B"));
  model().set_colour_map(ColourMap::hot);
  window->page<VolumePage>().viewer().slice_view(SliceKind::axial).zoom_by(2, {10, 10});
  const ViewState view = model().view();
  const Inspection inspection = results->current()->inspection;
  const std::vector voxels(current_volume().voxels().begin(), current_volume().voxels().end());
  save_as("job/day");
  EXPECT_EQ(window->recovery().closing_warning(), "");

  restart();
  fs::create_directories(std_path(path("archive")));
  fs::rename(std_path(path("job")), std_path(path("archive/2026")));
  drop({path("archive/2026/day.feldspar")});
  results = &workspace->results();
  ASSERT_EQ(results->rowCount(), 2);
  EXPECT_FALSE(window->banner().isVisible()) << qPrintable(window->banner().notice().message);
  EXPECT_EQ(results->current()->name, "Gehäuse <2>/b");
  EXPECT_TRUE(std::ranges::equal(current_volume().voxels(), voxels));
  EXPECT_EQ(results->current()->inspection, inspection);
  EXPECT_EQ(model().view(), view);
  EXPECT_EQ(model().data().labels, results->rows()[0].volume);
  ASSERT_EQ(window->measurements().rowCount(), 1);
  EXPECT_EQ(window->measurements().rows()[0].reading.length_mm, 50);
  EXPECT_TRUE(same_scan(workspace->scan().recipe().scan, std_path(path("archive/2026/inside"))));
  EXPECT_EQ(workspace->scan().options().axis_offset_px.value, 0.25);
  EXPECT_EQ(window->recovery().closing_warning(), "");

  auto& bookmarks = child<QTreeView>("bookmarks");
  Q_EMIT bookmarks.activated(bookmarks.model()->index(0, 0));
  EXPECT_EQ(model().colour_map(), ColourMap::grey);
  results->set_current(0);
  settle();
  EXPECT_TRUE(same_scan(workspace->scan().recipe().scan, std_path(path("outside"))));
  press(QKeySequence("Ctrl+B"));
  EXPECT_TRUE(window->recovery().closing_warning().contains("has changed"));
}

TEST_F(Projects, AMissingVolumeIsNamedAndItsEntryIsKept) {
  reconstruct("bead");
  press(QKeySequence("Ctrl+B"));
  save_as("day");
  restart();
  fs::rename(std_path(path("day.feldspar-data/bead.mha")), std_path(path("away")));
  drop({path("day.feldspar")});
  EXPECT_TRUE(window->banner().notice().remedy.contains("bead.mha"));
  press(QKeySequence::Save);
  settle();
  fs::rename(std_path(path("away")), std_path(path("day.feldspar-data/bead.mha")));
  drop({path("day.feldspar")});
  ASSERT_EQ(workspace->results().rowCount(), 1);
  EXPECT_EQ(workspace->results().current()->inspection.bookmarks.size(), 1U);
}

TEST_F(Projects, ClosingOffersToSaveAndARenamedOneOpensButNoticesAReplacedVolume) {
  reconstruct("bead");
  const Volume other(current_volume().grid());
  on_dialog([this](QWidget& dialog) {
    QTest::mouseClick(static_cast<QMessageBox&>(dialog).button(QMessageBox::Save), Qt::LeftButton);
    answer_file_dialog(path("day v1.2"));
  });
  window->close();
  settle();
  EXPECT_FALSE(window->isVisible());

  start();
  for (const QString ending : {".feldspar", ".feldspar-data"})
    fs::rename(std_path(path("day v1.2" + ending)), std_path(path("final" + ending)));
  drop({path("final.feldspar")});
  ASSERT_EQ(workspace->results().rowCount(), 1);
  EXPECT_FALSE(workspace->results().current()->warnings.join(' ').contains("replaced"));
  write_volume(std_path(path("final.feldspar-data/bead.mha")), other, {.overwrite = true});
  restart();
  drop({path("final.feldspar")});
  EXPECT_TRUE(workspace->results().current()->warnings.join(' ').contains("replaced"));
}

TEST_F(Projects, OneThatIsDamagedOrDeclinedLeavesTheWorkAsItIs) {
  reconstruct("bead");
  replace_file(std_path(path("cut.feldspar")), R"({"format_version": 1, "scans": [)");
  for (const auto answer : {QMessageBox::No, QMessageBox::Yes}) {
    answer_question(answer);
    drop({path("cut.feldspar")});
    EXPECT_EQ(window->banner().isVisible(), answer == QMessageBox::Yes);
    EXPECT_EQ(workspace->results().rowCount(), 1);
  }
  EXPECT_TRUE(window->banner().notice().message.contains("cut.feldspar"));
}

}  // namespace
}  // namespace feldspar::testing
