#include "recon/align/alignment.h"

#include "recon/align/sweep.h"
#include "recon/catalogue/option_table.h"
#include "recon/engine/slice_maker.h"
#include "tests/engine/on_backend.h"

namespace feldspar::testing {
namespace {

constexpr Exposure noisy{.i0 = 50'000, .photons = 2e4};

struct Truth {
  double arc_deg = 360;
  double offset_px = 0;
  double tilt_deg = 0;
  Beam beam = Beam::cone;
  int pixels = 96;
  int views = 90;
  /// How the images are stored, against CircularScan.
  bool mirror_columns = false, mirror_rows = false, sideways = false;
};

Geometry geometry_of(const Truth& truth) {
  CircularScan circle = test_circle(truth.pixels);
  circle.beam = truth.beam;
  if (truth.beam == Beam::parallel) circle.pixel_mm = {270.0 / truth.pixels, 270.0 / truth.pixels};
  circle.angles_deg = even_angles_deg(truth.views, truth.arc_deg);
  circle.axis_offset_px = truth.offset_px;
  circle.tilt_deg = truth.tilt_deg;
  Geometry geometry = circular_geometry(circle);
  for (View& view : geometry.views) {
    if (truth.mirror_columns) view.column_step = -view.column_step;
    if (truth.mirror_rows) view.row_step = -view.row_step;
    if (truth.sideways)
      view = {view.source, view.detector_centre, -view.row_step, view.column_step};
  }
  return geometry;
}

/// The scan's own geometry claims a perfect alignment and a positive arc.
Scan misaligned(Truth truth, const Phantom& phantom = demo_phantom(100),
                const Exposure& exposure = noisy) {
  Scan scan = simulated_scan(phantom, geometry_of(truth), exposure);
  truth.offset_px = truth.tilt_deg = 0;
  truth.arc_deg = std::abs(truth.arc_deg);
  scan.geometry = geometry_of(truth);
  return scan;
}

void expect_found(const Truth& truth) {
  const Alignment found = estimate_alignment(misaligned(truth), {});
  EXPECT_NEAR(found.axis_offset_px, truth.offset_px, 0.05);
  EXPECT_NEAR(found.tilt_deg, truth.tilt_deg, 0.03);
  EXPECT_GT(found.confidence, 0.9);
  EXPECT_EQ(found.reversed, truth.arc_deg < 0);
  EXPECT_EQ(found.direction_known(), truth.beam == Beam::cone);
}

TEST(Alignment, FindsAFullTurnThatRunsBackward) {
  expect_found({.arc_deg = -360, .offset_px = -25.3, .tilt_deg = 2, .pixels = 256, .views = 120});
}

TEST(Alignment, FindsAShortScan) {
  expect_found({.arc_deg = 210, .offset_px = 10.4, .tilt_deg = -1.7, .pixels = 256, .views = 140});
}

TEST(Alignment, FindsAnOffsetDetectorUnaided) {
  expect_found({.offset_px = 97.3, .tilt_deg = -1.1, .pixels = 256, .views = 120});
}

TEST(Alignment, FindsTheAxisOfAParallelHalfTurnButNotItsDirection) {
  const Alignment found = estimate_alignment(
      misaligned({.arc_deg = 180, .offset_px = 6.3, .beam = Beam::parallel}), {});
  EXPECT_NEAR(found.axis_offset_px, 6.3, 0.05);
  EXPECT_TRUE(found.trusted());
  EXPECT_FALSE(found.direction_known());
}

TEST(Alignment, GivesTheTrueGeometryHoweverTheImagesAreStored) {
  for (const int way : {1, 2, 4, 7}) {
    const Truth truth{.arc_deg = -360,
                      .offset_px = 5.2,
                      .tilt_deg = 1.5,
                      .mirror_columns = (way & 1) != 0,
                      .mirror_rows = (way & 2) != 0,
                      .sideways = (way & 4) != 0};
    Scan scan = misaligned(truth);
    const Options cropped = with_options({}, {{"crop", "2,5,7,1"}});
    const Geometry found =
        make_job(scan, aligned(cropped, estimate_alignment(scan, cropped))).geometry;
    scan.geometry = geometry_of(truth);
    const Geometry wanted = make_job(scan, cropped).geometry;
    const Vec3 error = pixel_position(found, found.views[20], 0, 0) -
                       pixel_position(wanted, wanted.views[20], 0, 0);
    EXPECT_LT(length(error) / length(wanted.views[20].column_step), 0.2) << way;
  }
}

TEST(Alignment, IsNotMisledByDeadColumnsDriftOrUnevenLight) {
  Scan scan = misaligned({.offset_px = -4.6});
  const auto spoilt = std::make_shared<MemorySource>(scan.projections->layout());
  for (int view = 0; view < 90; ++view) {
    const Image image = read_image(*scan.projections, view);
    for (std::size_t i = 0; i < image.pixels.size(); ++i) {
      const auto column = static_cast<double>(i % 96);
      const double gain = column == 60 ? 0 : (1 - 0.002 * view) * (1 - 0.001 * column);
      spoilt->pixels<std::uint16_t>(view)[i] = static_cast<std::uint16_t>(gain * image.pixels[i]);
    }
  }
  scan.projections = spoilt;
  EXPECT_NEAR(estimate_alignment(scan, {}).axis_offset_px, -4.6, 0.1);
}

TEST(Alignment, ACentredBallShowsItsAxisButNeitherTiltNorDirection) {
  const Alignment found = estimate_alignment(
      misaligned({.offset_px = 3.4, .tilt_deg = 1}, {demo_phantom(100).front()}), {});
  EXPECT_NEAR(found.axis_offset_px, 3.4, 0.1);
  EXPECT_TRUE(found.trusted());
  EXPECT_FALSE(found.tilt_error_deg);
  EXPECT_FALSE(found.direction_known());
}

TEST(Alignment, SaysSoWhenItCannotTell) {
  for (const Scan& scan : {misaligned({}, {}), misaligned({}, {}, {.i0 = 1000}),
                           misaligned({.arc_deg = 120}), misaligned({.views = 3})}) {
    const Alignment found = estimate_alignment(scan, {});
    EXPECT_LT(found.confidence, 0.1);
    EXPECT_FALSE(found.doubt.empty());
    EXPECT_FALSE(found.reversed);
  }
}

constexpr Estimable automatic{.automatic = true};

bool has_note(const Job& job, std::string_view id) {
  return std::ranges::count(job.notes, id, &Note::id) > 0;
}

TEST(AutoAlignment, IsRecordedAsNumbersAndEstimatedOnce) {
  const Scan scan = misaligned({.arc_deg = -360, .offset_px = 4.2, .tilt_deg = -1});
  Options options = on_grid(centred_grid({32, 32, 1}, {6, 6, 6}), BackendChoice::cpu);
  options.axis_offset_px = options.tilt_deg = automatic;
  options.direction = Direction::automatic;
  Reconstructor reconstructor;
  const Result first = reconstruct(scan, options, reconstructor);
  EXPECT_EQ(first.profile.total(Stage::align).calls, 1);

  const Job job = reconstructor.prepare(scan, options);
  EXPECT_NEAR(job.options.axis_offset_px.value.value(), 4.2, 0.05);
  EXPECT_NEAR(job.options.tilt_deg.value.value(), -1, 0.1);
  EXPECT_EQ(job.options.direction, Direction::reversed);
  EXPECT_EQ(job.facts.axis_offset_px->from, Provenance::estimated);
  EXPECT_EQ(largest_difference(reconstruct(scan, job.options).volume, first.volume), 0);

  options = with_options(options, {{"window", "hann"}, {"rings", "3"}});
  options.tilt_deg = {.value = 0.5};
  EXPECT_EQ(reconstruct(scan, options, reconstructor).profile.total(Stage::align).calls, 0);
}

TEST(AutoAlignment, LeavesWhatWasNotAskedButWarnsOfIt) {
  const Scan scan = misaligned({.arc_deg = -360, .offset_px = 4.2, .tilt_deg = 2});
  const Job job = Reconstructor().prepare(scan, {.axis_offset_px = automatic});
  EXPECT_EQ(job.facts.tilt_deg->value, 0);
  EXPECT_GT(angle_step_deg(job.facts), 0);
  EXPECT_TRUE(has_note(job, "direction-doubt"));
  EXPECT_TRUE(has_note(job, "tilt-doubt"));
}

TEST(AutoAlignment, SettlesAReadersGuessUnlessTypedOrInDoubt) {
  const auto guessing = [](Scan scan) {
    scan.facts.axis_offset_px = {{-4, Provenance::assumed}};
    scan.geometry = geometry_of({.offset_px = -4});
    return scan;
  };
  const Scan scan = guessing(misaligned({.offset_px = 4}));
  Reconstructor reconstructor;
  EXPECT_NEAR(reconstructor.prepare(scan, {}).facts.axis_offset_px->value, 4, 0.05);
  EXPECT_EQ(reconstructor.prepare(scan, {.axis_offset_px = {1}}).facts.axis_offset_px->value, 1);
  const Job blank = reconstructor.prepare(guessing(misaligned({}, {})), {});
  EXPECT_EQ(blank.facts.axis_offset_px, (Sourced<double>{-4, Provenance::assumed}));
  EXPECT_TRUE(has_note(blank, "alignment-doubt"));
}

TEST(Sweep, IsSharpestAtTheTrueOffset) {
  const OptionSpec& offset = *find_option("axis-offset");
  for (const double arc_deg : {360, 210}) {
    const Scan scan = misaligned({.arc_deg = arc_deg, .offset_px = 2, .views = 150});
    Reconstructor reconstructor;
    const auto steps =
        sweep(reconstructor.prepare(scan, {}), {&offset, sweep_values(offset, 1, 0.5, 9)},
              slice_maker(reconstructor, scan));
    ASSERT_EQ(steps.size(), 9U);
    EXPECT_EQ(std::ranges::max(steps, {}, &SweepStep::sharpness).value, 2) << arc_deg;
    EXPECT_EQ(steps.front().slice->grid(), steps.back().slice->grid());
  }
}

TEST(Sweep, ValuesStayWithinTheOptionsRange) {
  EXPECT_EQ(sweep_values(*find_option("beam-hardening"), 0, 0.1, 4),
            (std::vector{0.0, 0.1, 0.2, 0.3}));
  EXPECT_EQ(sweep_values(*find_option("beam-hardening"), 0.9, 5, 3), (std::vector{0.0, 0.5, 1.0}));
  EXPECT_EQ(sweep_values(*find_option("bin"), 1, 0.2, 3), (std::vector{1.0, 2.0, 3.0}));
}

}  // namespace
}  // namespace feldspar::testing
