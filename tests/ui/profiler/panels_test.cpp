#include <gtest/gtest.h>

#include <QAbstractItemModelTester>
#include <QAction>
#include <QScrollBar>
#include <QSignalSpy>
#include <QTest>
#include <QTextBrowser>
#include <QWheelEvent>

#include "recon/base/os/file.h"
#include "recon/diagnostics/findings/diagnose.h"
#include "recon/diagnostics/report/report_files.h"
#include "tests/profile/reports.h"
#include "tests/support/scratch_folder.h"
#include "ui/pages/profiler/figure_table.h"
#include "ui/pages/profiler/machine_panel.h"
#include "ui/pages/profiler/profiler_panel.h"
#include "ui/pages/profiler/timeline_view.h"
#include "ui/session/jobs/machine_model.h"

namespace feldspar::testing {
namespace {

struct PrivateState {
  PrivateState() { qputenv("XDG_STATE_HOME", folder.path().c_str()); }
  ScratchFolder folder;
};

class Profiler : public ::testing::Test, public PrivateState {
 protected:
  Profiler() {
    panel.resize(1300, 300);
    panel.show();
  }

  void settle() {
    ASSERT_TRUE(QTest::qWaitFor([&] { return !model.busy(); }, 20000));
  }
  QString findings() const { return panel.findChild<QTextBrowser*>()->toPlainText(); }
  QString cell(int row, int column) const { return stages->index(row, column).data().toString(); }

  std::filesystem::path saved(const RunReport& report, const char* name) const {
    save_report(report, folder.path() / name);
    return folder.path() / name;
  }

  ProfilerModel model;
  ProfilerPanel panel{model};
  QAbstractItemModel* stages = panel.findChild<QTreeView*>("stages")->model();
  QAbstractItemModelTester tester{stages, QAbstractItemModelTester::FailureReportingMode::Fatal};
};

TEST_F(Profiler, FillsInLiveAndEndsWithFindings) {
  model.take(gpu_run({.read = 2}), false);
  EXPECT_EQ(cell(2, 0), "read");
  EXPECT_EQ(cell(2, 2), "2.00 s");
  RunReport report = gpu_run({.read = 20});
  report.findings = diagnose(report);
  report.findings.at(0).evidence = "<i>as typed</i>";
  model.take(report, true);
  EXPECT_EQ(cell(2, 2), "20.0 s");
  EXPECT_TRUE(findings().startsWith("Reading the scan took"));
  EXPECT_TRUE(findings().contains("<i>as typed</i>"));
}

TEST_F(Profiler, ARunUnderWayLeavesAnOpenedProfileAlone) {
  model.take(gpu_run(), false);
  model.open(saved(gpu_run({.read = 7}), "other.json"));
  settle();
  model.take(gpu_run(), true);
  EXPECT_EQ(cell(2, 2), "7.00 s");
  model.take(gpu_run(), false);
  EXPECT_EQ(cell(2, 2), "1.00 s");
}

TEST_F(Profiler, ComparesAndReturns) {
  model.take(gpu_run({.ramp = 5}), true);
  model.compare_with(saved(gpu_run(), "a.json"), "a.json");
  settle();
  EXPECT_TRUE(findings().contains("the ramp filter"));
  EXPECT_EQ(cell(0, 0), "ramp");
  EXPECT_FALSE(panel.timeline().isVisible());
  panel.findChild<QAction*>("stop comparing")->trigger();
  EXPECT_EQ(cell(0, 0), "context");
  EXPECT_TRUE(panel.timeline().isVisible());
}

TEST_F(Profiler, ExportsAndKeepsTheRunIfAFileIsBad) {
  model.take(gpu_run(), true);
  const std::filesystem::path table = folder.path() / "table.csv";
  model.export_to(table, ProfileFormat::csv);
  settle();
  EXPECT_EQ(File::open(table).read_up_to(0, 12), "stage,calls,");
  const QSignalSpy failures(&model, &ProfilerModel::failed);
  model.open(table);
  settle();
  EXPECT_EQ(failures.count(), 1);
  EXPECT_EQ(cell(2, 2), "1.00 s");
}

TEST_F(Profiler, TimelineZoomsAboutThePointerAndNamesWhatIsUnderIt) {
  const RunReport report = gpu_run();
  model.take(report, true);
  ASSERT_TRUE(QTest::qWaitForWindowExposed(&panel));
  TimelineView& timeline = panel.timeline();
  const Span& ramp = *std::ranges::find(report.profile.spans, Stage::ramp, &Span::stage);
  const QRectF before = timeline.rectangle_of(ramp);
  const QPointF point = before.center();
  EXPECT_TRUE(timeline.description_at(point).startsWith("ramp: 100 ms"));
  EXPECT_EQ(timeline.grab().toImage().pixelColor(point.toPoint()), QColor(0xe69f00));

  QWheelEvent wheel(point, point, {}, {0, 600}, {}, {}, Qt::NoScrollPhase, false);
  QCoreApplication::sendEvent(&timeline, &wheel);
  EXPECT_GT(timeline.rectangle_of(ramp).width(), 3 * before.width());
  EXPECT_NEAR(timeline.rectangle_of(ramp).center().x(), point.x(), 0.01);
  QTest::mouseDClick(&timeline, Qt::LeftButton);
  EXPECT_EQ(timeline.rectangle_of(ramp), before);
}

TEST_F(Profiler, TheLanesOfManyGpusKeepTheirHeightAndScroll) {
  RunReport report = gpu_run();
  Span span = *std::ranges::find(report.profile.spans, Stage::ramp, &Span::stage);
  for (int rank = 0; rank < 64; ++rank) {
    span.lane = "GPU compute, rank " + std::to_string(rank);
    report.profile.spans.push_back(span);
  }
  model.take(report, true);
  ASSERT_TRUE(QTest::qWaitForWindowExposed(&panel));
  TimelineView& timeline = panel.timeline();
  auto* bar = timeline.findChild<QScrollBar*>();
  ASSERT_TRUE(bar->isVisible());
  bar->setValue(bar->maximum());
  const QRectF last = timeline.rectangle_of(span);
  EXPECT_GE(last.height(), timeline.fontMetrics().height() - 2);
  EXPECT_TRUE(timeline.description_at(last.center()).startsWith("ramp"));
  EXPECT_EQ(timeline.grab().toImage().pixelColor(last.center().toPoint()), QColor(0xe69f00));
}

TEST(MachinePanel, ReportsAtOnceAndOneButtonSavesTheSupportReport) {
  const PrivateState state;
  MachineModel model;
  model.set_opengl({.renderer = "llvmpipe", .usable = true, .software = true});
  const std::unique_ptr<QWidget> panel(make_machine_panel(model));
  panel->show();
  const auto text_of = [&](const char* name) {
    return panel->findChild<QTextBrowser*>(name)->toPlainText();
  };
  ASSERT_TRUE(QTest::qWaitFor([&] { return model.checkup().has_value(); }, 20000));
  EXPECT_TRUE(text_of("machine report").contains("llvmpipe"));
  EXPECT_TRUE(text_of("machine findings").contains("software-opengl"));

  model.set_reconstructing(true);
  EXPECT_FALSE(panel->findChild<QAction*>("test and measure")->isEnabled());
  model.set_reconstructing(false);
  model.save_support_report(state.folder.path() / "support.json");
  ASSERT_TRUE(QTest::qWaitFor([&] { return !model.busy(); }, 120000));
  EXPECT_TRUE(exists(state.folder.path() / "support.json"));
  EXPECT_TRUE(text_of("machine report").contains("passed"));
  EXPECT_TRUE(text_of("machine report").contains("GUPS"));
}

}  // namespace
}  // namespace feldspar::testing
