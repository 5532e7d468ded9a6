#include <QListWidget>
#include <QPushButton>
#include <QSlider>

#include "recon/catalogue/option_table.h"
#include "tests/ui/window/window_fixture.h"
#include "ui/kit/plot_widget.h"
#include "ui/pages/align/sweep_strip.h"

namespace feldspar::testing {
namespace {

class Aligning : public Window {
 protected:
  /// Its recipe claims a centred axis and a positive arc.
  void open_misaligned(double offset_px, double arc_deg) {
    CircularScan circle = test_circle();
    circle.axis_offset_px = offset_px;
    circle.angles_deg = even_angles_deg(90, arc_deg);
    write_bead_scan(std_path(path("bead")), circle);
    drop({path("bead")});
    settle();
  }

  const ScanFacts& facts() const { return workspace->scan().job()->facts; }
  SweepStrip& strip() const { return child<SweepStrip>("sweep strip"); }
  bool swept() const {
    return QTest::qWaitFor([this] { return !strip().steps().empty(); }, 60'000);
  }
};

TEST_F(Aligning, OneClickFindsTheAxisAndTheDirectionAndCanBeUndone) {
  open_misaligned(-3.4, -360);
  click("auto-align");
  settle();
  EXPECT_NEAR(facts().axis_offset_px->value, -3.4, 0.1);
  EXPECT_EQ(facts().axis_offset_px->from, Provenance::estimated);
  EXPECT_LT(angle_step_deg(facts()), 0);
  EXPECT_EQ(text_of("align state"), "Aligned from the projections.");

  press(QKeySequence::Undo);
  settle();
  EXPECT_EQ(facts().axis_offset_px->value, 0);
  EXPECT_TRUE(child("auto-align").isEnabled());
}

TEST_F(Aligning, ImproveAdoptsWhatHelpsShowsItAndCanBeUndone) {
  open_misaligned(-3.4, 360);
  click("improve now");
  const auto& attempts = child<QListWidget>("attempts");
  ASSERT_TRUE(QTest::qWaitFor([&] { return attempts.count() > 0; }, 120'000));
  settle();
  EXPECT_NEAR(facts().axis_offset_px->value, -3.4, 0.1);
  EXPECT_TRUE(attempts.item(0)->text().startsWith("Alignment (kept)"));
  const auto& pair = child<SweepStrip>("before and after").steps();
  ASSERT_EQ(pair.size(), 2);
  EXPECT_NE(pair[0].slice, pair[1].slice);

  press(QKeySequence::Undo);
  settle();
  EXPECT_EQ(facts().axis_offset_px->value, 0);
}

TEST_F(Aligning, MovementIsPlottedWhileItIsCorrected) {
  open_misaligned(0, 360);
  EXPECT_FALSE(child("motion plot").isVisible());
  std::vector<double> poses(std::size_t{6} * 90);
  poses[std::size_t{6} * 7 + 2] = 0.25;
  workspace->scan().set_option(*find_option("motion"), poses);
  settle();
  const auto& plot = child<PlotWidget>("motion plot");
  ASSERT_TRUE(plot.isVisible());
  EXPECT_EQ(plot.series().at(2).points.at(7), QPointF(7, 0.25));
}

TEST_F(Aligning, LowConfidenceIsSaid) {
  open_misaligned(2, 100);
  type("arc", "100");
  settle();
  click("auto-align");
  settle();
  EXPECT_TRUE(text_of("align state").starts_with("Low confidence"));
}

TEST_F(Aligning, AClickOnTheSweepsSharpestSliceAdoptsItsValue) {
  open_misaligned(2, 360);
  click("sweep");
  ASSERT_TRUE(swept());
  const auto& steps = strip().steps();
  const auto sharpest = std::ranges::max_element(steps, {}, &SweepStep::sharpness);
  QTest::mouseClick(&strip(), Qt::LeftButton, {}, strip().cell(sharpest - steps.begin()).center());
  settle();
  EXPECT_EQ(workspace->scan().options().axis_offset_px.value, 2);
  EXPECT_FALSE(steps.empty());

  choose("swept option", "Beam hardening");
  ASSERT_TRUE(swept());
  EXPECT_EQ(steps.front().value, 0);
  EXPECT_GT(peak(*steps.back().slice), 1.5 * peak(*steps.front().slice));

  type("tilt", "1");
  settle();
  EXPECT_TRUE(steps.empty()) << "slices of other settings are still shown";
}

TEST_F(Aligning, TheStrengthSliderStartsInTheMiddleAndSpansTheOption) {
  open_misaligned(0, 360);
  auto& slider = child<QSlider>("strength slider");
  EXPECT_EQ(2 * slider.value(), slider.maximum());
  EXPECT_FALSE(slider.isEnabled());
  workspace->scan().set_option(*find_option("method"), std::string("pwls"));
  EXPECT_FALSE(child("relaxation").isEnabled());
  for (const auto& [key, strength] : {std::pair{Qt::Key_End, "10"}, {Qt::Key_Home, "0.1"}}) {
    QTest::keyClick(&slider, key);
    settle();
    EXPECT_EQ(option_text(workspace->scan().options(), *find_option("strength")), strength);
  }
}

TEST_F(Aligning, TheHardeningSliderChangesThePreview) {
  open_misaligned(0, 360);
  const double before = peak(*preview.volume);
  QTest::keyClick(&child("hardening slider"), Qt::Key_PageUp);
  settle();
  EXPECT_EQ(option_text(workspace->scan().options(), *find_option("beam-hardening")), "0.02");
  EXPECT_GT(peak(*preview.volume), 1.02 * before);
}

}  // namespace
}  // namespace feldspar::testing
