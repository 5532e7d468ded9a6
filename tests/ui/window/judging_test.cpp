#include <QAction>
#include <QDoubleSpinBox>
#include <QJsonDocument>
#include <QJsonObject>
#include <QPlainTextEdit>
#include <QTreeView>

#include "recon/io/writers/volume_writer.h"
#include "tests/support/cylinder.h"
#include "tests/ui/support/pixels.h"
#include "tests/ui/window/window_fixture.h"
#include "ui/kit/plot_widget.h"
#include "ui/pages/compare/compare_page.h"
#include "ui/pages/measure/measure_panel.h"
#include "ui/pages/measure/measurements_model.h"
#include "ui/pages/quality/assessment.h"
#include "ui/pages/quality/quality_page.h"
#include "ui/pages/volume/volume_page.h"
#include "ui/viewer/slices/slice_view.h"
#include "ui/viewer/volume_viewer.h"

namespace feldspar::testing {
namespace {

class Judging : public Window {
 protected:
  void SetUp() override {
    Window::SetUp();
    for (QAbstractItemModel* model : std::initializer_list<QAbstractItemModel*>{
             &window->measurements(), &window->page<QualityPage>().assessment().figures()}) {
      new QAbstractItemModelTester(model, QAbstractItemModelTester::FailureReportingMode::Fatal,
                                   model);
    }
  }

  void open(const QString& name, TestCylinder cylinder) {
    cylinder.slices = 3;
    write_volume(std_path(path(name)), *cylinder.volume());
    drop({path(name)});
    window->show_tab(window->findChild<MeasurePanel*>());
    settle();
  }

  SliceView& axial() const {
    return window->page<VolumePage>().viewer().slice_view(SliceKind::axial);
  }
  QPointF at(double x, double y) const { return axial().to_view({x, y, 0}); }

  Reading draw(const QString& tool, QPointF from, QPointF to) {
    click("measure-" + tool);
    drag_mouse(axial(), from, to);
    settle();
    return window->measurements().rows().back().reading;
  }

  QByteArray contents(const QString& name) const {
    QFile file(path(name));
    return file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
  }
};

TEST_F(Judging, MeasurementsAreDrawnMovedExportedAndComeBackWithTheVolume) {
  open("rod.mha", {.noise = 0.001});
  EXPECT_NEAR(draw("distance", at(-3, -4), at(3, 4)).length_mm.value(), 10, 0.15);
  drag_mouse(axial(), at(3, 4), at(-3, 8));
  EXPECT_NEAR(window->measurements().rows()[0].reading.length_mm.value(), 12, 0.15);

  const Reading region = draw("circle", at(0, 0), at(6, 0));
  EXPECT_NEAR(region.values.mean(), 0.02, 0.00005);
  EXPECT_NEAR(region.values.deviation(), 0.001, 0.00003);
  draw("profile", at(0, -6), at(12, -6));
  EXPECT_NEAR(child<PlotWidget>("profile").series().at(0).points.back().y(), 0, 0.004);
  click("measure-angle");
  for (const QPointF point : {at(-9, 1), at(-9, -7), at(-1, 1)}) {
    QTest::mouseClick(&axial(), Qt::LeftButton, {}, point.toPoint());
  }
  EXPECT_NEAR(window->measurements().rows().at(3).reading.angle_deg.value(), 45, 1);
  QTest::keyClick(&axial(), Qt::Key_Delete);

  answer_file_dialog(path("rod.csv"));
  click("export measurements");
  settle();
  EXPECT_EQ(contents("rod.csv").count('\n'), 4);
  EXPECT_TRUE(contents("rod.profiles.csv").contains("\"Profile 1\",0,"));

  const std::vector<Measurement> drawn = window->measurements().measurements();
  open("other.mha", {});
  EXPECT_EQ(window->measurements().rowCount(), 0);
  restart();
  drop({path("rod.mha")});
  EXPECT_EQ(window->measurements().measurements(), drawn);
}

TEST_F(Judging, AnUnreadableMeasurementsFileIsReportedAndLeftAlone) {
  QFile damaged(path("rod.mha.measurements.json"));
  ASSERT_TRUE(damaged.open(QFile::WriteOnly) && damaged.write("{\"cut") > 0 && damaged.flush());
  int failures = 0;
  QObject::connect(workspace.get(), &Workspace::failed, window.get(), [&] { ++failures; });
  open("rod.mha", {});
  draw("distance", at(0, 0), at(5, 0));
  EXPECT_EQ(failures, 1);
  EXPECT_EQ(contents("rod.mha.measurements.json"), "{\"cut");
}

TEST_F(Judging, CalibrationAddsAResultInWhichTheLengthIsTrue) {
  open("rod.mha", {});
  const double measured_mm = draw("distance", at(-5, 0), at(5, 0)).length_mm.value();
  on_dialog([](QWidget& dialog) {
    auto* length = dialog.findChild<QDoubleSpinBox*>();
    length->selectAll();
    QTest::keyClicks(length, "12.5");
    QTest::keyClick(length, Qt::Key_Return);
  });
  click("calibrate");
  settle();
  EXPECT_EQ(workspace->results().rowCount(), 2);
  EXPECT_NEAR(current_volume().grid().spacing.x, 0.1 * 12.5 / measured_mm, 1e-7);
  EXPECT_NEAR(window->measurements().rows().at(0).reading.length_mm.value(), 12.5, 1e-9);
}

TEST_F(Judging, TwoResultsShareAPlaceAndAWindowAndShowTheirDifference) {
  open("a.mha", {});
  open("b.mha", {.side = 220, .fault = [](Vec3 p) { return p.y > 0 ? 0.5 : 1; }});
  press(QKeySequence("Ctrl+4"));
  settle();
  SliceView& a = window->page<ComparePage>().view(ComparePage::first);
  SliceView& b = window->page<ComparePage>().view(ComparePage::second);
  const Vec3 upper{4.05, 5.05, 0}, lower{4.05, -5.05, 0};
  QTest::keyClick(&b, Qt::Key_Plus);
  QTest::mouseClick(&b, Qt::LeftButton, {}, b.to_view({-2, 3, 0}).toPoint());
  settle();
  EXPECT_LT(length(a.model().crosshair() - Vec3{-2, 3, 0}), 0.15);
  EXPECT_LT(QLineF(a.to_view(upper), b.to_view(upper)).length(), 1);
  const int grey = colour_on(a, a.to_view(upper)).red();
  EXPECT_GT(grey, 200);
  EXPECT_EQ(colour_on(b, b.to_view(lower)).red(), grey);
  EXPECT_NEAR(colour_on(b, b.to_view(upper)).red(), grey / 2.0, 2);

  choose("compare-mode", "Wipe");
  QTest::keyClick(&a, Qt::Key_F);
  settle();
  EXPECT_NEAR(colour_on(a, a.to_view(upper)).red(), grey / 2.0, 2);
  drag_mouse(a, {a.width() / 2.0, 40}, {a.width() - 5.0, 40});
  EXPECT_EQ(colour_on(a, a.to_view(upper)).red(), grey);

  choose("compare-mode", "Difference");
  settle();
  SliceView& difference = window->page<ComparePage>().view(ComparePage::difference);
  const QColor more = colour_on(difference, difference.to_view(upper));
  EXPECT_GT(more.red(), more.blue() + 80);
  EXPECT_NEAR(colour_on(difference, difference.to_view(lower)).saturation(), 0, 3);
  EXPECT_TRUE(difference.readout().startsWith("0.01 1/mm")) << qPrintable(difference.readout());
}

TEST_F(Judging, TheQualityPageJudgesAgainstTypedLimitsAndSavesTheReport) {
  const TestCylinder cylinder{.noise = 0.001};
  open("rod.mha", cylinder);
  press(QKeySequence("Ctrl+5"));
  settle();
  EXPECT_EQ(text_of("quality summary"), "No limits set");
  EXPECT_NEAR(child<PlotWidget>("MTF").series().at(1).points.at(0).x(), cylinder.frequency_at(0.5),
              0.045);

  auto& table = child<QTreeView>("figures");
  const QModelIndex cell =
      table.model()->index(static_cast<int>(Metric::noise), FiguresModel::maximum_column);
  QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, table.visualRect(cell).center());
  QTest::keyClicks(table.focusWidget(), "0,0005");
  QTest::keyClick(table.focusWidget(), Qt::Key_Return);
  settle();
  EXPECT_EQ(text_of("quality summary"), "Limits not met");
  EXPECT_EQ(FiguresModel(workspace->history()).limits()[Metric::noise].maximum, 0.0005)
      << "remembered";

  click("quality report");
  type("operator", "Åsa");
  choose("verdict", "Rejected");
  QTest::keyClicks(&child("report notes"), "Too noisy");
  answer_file_dialog(path("report"));
  click("save report");
  settle();
  const QJsonDocument json = QJsonDocument::fromJson(contents("report.json"));
  EXPECT_EQ(json["metrics"]["noise"]["result"], "fail");
  EXPECT_EQ(json["operator"], "Åsa");
  EXPECT_EQ(json["verdict"], "rejected");
  EXPECT_EQ(json["notes"], "Too noisy");
  EXPECT_TRUE(contents("report.pdf").startsWith("%PDF"));

  open("next.mha", {.noise = 0.0002});
  press(QKeySequence("Ctrl+5"));
  settle();
  EXPECT_EQ(text_of("quality summary"), "All limits met");
  EXPECT_EQ(child("verdict").property("currentIndex"), 0);
}

}  // namespace
}  // namespace feldspar::testing
