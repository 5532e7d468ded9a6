// Each correction against a simulated fault. The measured figures are recorded as test properties.

#include <fmt/format.h>

#include <complex>
#include <numeric>

#include "recon/catalogue/option_table.h"
#include "recon/preprocess/steps/linearisation.h"
#include "recon/preprocess/tables.h"
#include "tests/corrections/faults.h"

namespace feldspar::testing {
namespace {

constexpr double water = water_attenuation;

double recorded(const std::string& name, double value) {
  ::testing::Test::RecordProperty(name, fmt::format("{:.4g}", value));
  return value;
}

Volume slice(const Scan& scan, const Options& options = central_slice()) {
  return reconstruct(scan, options).volume;
}

Options with(std::string_view name, const OptionValue& value) {
  return with_options(central_slice(), {{name, value}});
}

/// The share of a fault's error, within `radius_mm` of the axis, that a correction leaves.
double error_left(const Scan& clean, const Scan& faulty, const Options& corrected,
                  double radius_mm = 125) {
  const Volume truth = slice(clean);
  return rms_in_ring(slice(faulty, corrected), truth, 0, radius_mm) /
         rms_in_ring(slice(faulty), truth, 0, radius_mm);
}

/// In line pairs per mm, from the edge of a centred cylinder.
double mtf50(const Volume& volume, double radius_mm) {
  constexpr double bin_mm = 0.5;
  constexpr int bins = 24;
  std::vector<double> edge;
  for (int bin = -bins / 2; bin <= bins / 2; ++bin) {
    edge.push_back(
        mean_in_ring(volume, radius_mm + (bin - 0.5) * bin_mm, radius_mm + (bin + 0.5) * bin_mm));
  }
  for (int thousandths = 1; thousandths < 1000; ++thousandths) {
    std::complex<double> sum;
    for (int i = 0; i < bins; ++i)
      sum += std::polar(1.0, 2e-3 * pi * thousandths * i * bin_mm) * (edge[i] - edge[i + 1]);
    if (std::abs(sum) < 0.5 * water) return 1e-3 * thousandths;
  }
  return 0;
}

TEST(Rings, FallByFourFifthsAndLeaveACentredCylindersEdgeIntact) {
  const Scan clean = counts_of({cylinder(90)}, thin_circle(192, 240), 1e5);
  const Scan ringed = with_fault(clean, uneven_gain(192, 8));
  const Options corrected = with("rings", "3");
  EXPECT_LT(recorded("rings_left", error_left(clean, ringed, corrected, 80)), 0.2);
  const Volume truth = slice(clean);
  EXPECT_GT(mtf50(slice(ringed, corrected), 90) / mtf50(truth, 90), 0.97);
  EXPECT_NEAR(recorded("mtf50_ratio", mtf50(slice(clean, corrected), 90) / mtf50(truth, 90)), 1,
              0.01);
  EXPECT_LT(recorded("edge_change", rms_in_ring(slice(clean, corrected), truth, 84, 96) / water),
            0.003);
}

TEST(Rings, FallByTwoThirdsAmongInserts) {
  const Scan clean = counts_of(demo_phantom(100), thin_circle(256, 360), 1e5);
  const Options corrected = with("rings", "3");
  EXPECT_LT(recorded("rings_left",
                     error_left(clean, with_fault(clean, uneven_gain(256, 8)), corrected, 90)),
            0.33);
}

TEST(Rings, FallByNineTenthsAmongInsertsWithWideRings) {
  const Scan clean = counts_of(demo_phantom(100), thin_circle(256, 360), 1e5);
  const Options corrected = with_options(with("rings", "3"), {{"wide-rings", true}});
  EXPECT_LT(recorded("rings_left",
                     error_left(clean, with_fault(clean, uneven_gain(256, 8)), corrected, 90)),
            0.1);
}

TEST(Rings, ACentredTubeIsNotTakenForOne) {
  Ellipsoid bore = cylinder(56);
  bore.attenuation = -water;
  const Scan tube = counts_of({cylinder(60), bore}, thin_circle(), 1e5);
  const Volume corrected = slice(tube, with("rings", "3"));
  EXPECT_NEAR(mean_in_ring(corrected, 57, 59) / mean_in_ring(slice(tube), 57, 59), 1, 0.01);
}

TEST(Rings, AFaintWallNearTheAxisOfASmallDetectorIsNotWornAway) {
  Phantom tube{cylinder(70, {4, 0, 0}), cylinder(62, {4, 0, 0})};
  tube[0].attenuation = 0.3 * water;
  tube[1].attenuation = -0.3 * water;
  const Scan clean = counts_of(tube, thin_circle(96), 1e5);
  const Volume corrected = slice(clean, with("rings", "3"));
  EXPECT_LT(recorded("change", rms_in_ring(corrected, slice(clean), 55, 80) / tube[0].attenuation),
            0.01);
}

double cupping(const Volume& volume, double radius_mm) {
  return 1 - mean_in_ring(volume, 0, 0.15 * radius_mm) /
                 mean_in_ring(volume, 0.85 * radius_mm, 0.93 * radius_mm);
}

TEST(BeamHardening, TheAutomaticFitFlattensACylinderAndIsRecorded) {
  const Scan scan = with_fault(counts_of({cylinder(100)}, thin_circle(), 1e5), hardened);
  EXPECT_GT(recorded("before", cupping(slice(scan), 100)), 0.1);
  const Options automatic = with("beam-hardening", "auto");
  const Volume flat = slice(scan, automatic);
  EXPECT_NEAR(recorded("after", cupping(flat, 100)), 0, 0.005);
  EXPECT_NEAR(mean_in_ring(flat, 45, 55) / mean_in_ring(flat, 0, 15), 1, 0.005);
  EXPECT_NEAR(recorded("value", mean_in_ring(flat, 0, 90) / water), 1, 0.1);

  const Options recipe = Reconstructor().prepare(scan, automatic).options;
  EXPECT_FALSE(recipe.of<Linearisation>().beam_hardening.automatic);
  EXPECT_EQ(largest_difference(slice(scan, recipe), flat), 0);

  Scan in_rtk_frame = scan;
  in_rtk_frame.frame = Frame::axis_y;
  const Job turned =
      Reconstructor().prepare(in_rtk_frame, with_options({}, {{"beam-hardening", "auto"}}));
  EXPECT_NEAR(turned.options.of<Linearisation>().polynomial.at(2),
              recipe.of<Linearisation>().polynomial.at(2), 0.005);
}

TEST(BeamHardening, TheFitSaysSoIfThereIsNothingToFit) {
  const Scan wire = counts_of({cylinder(3, {20, 0, 0})}, thin_circle());
  const Result result = reconstruct(wire, with("beam-hardening", "auto"));
  EXPECT_TRUE(result.has_note("hardening-not-fitted"));
  EXPECT_EQ(largest_difference(result.volume, slice(wire)), 0);
}

TEST(BeamHardening, TheSliderAndThePolynomialUndoAKnownCurve) {
  const Scan clean = counts_of({cylinder(100)}, thin_circle());
  const Scan bent = with_fault(clean, [](Ray, double counts) {
    const double integral = std::log(open_beam / counts);
    return open_beam * std::exp(-(std::sqrt(1 + 0.4 * integral) - 1) / 0.2);
  });
  EXPECT_LT(error_left(clean, bent, with("beam-hardening", "0.1")), 1e-3);
  EXPECT_LT(error_left(clean, bent, with("polynomial", "0, 1, 0.1")), 1e-3);
}

TEST(Truncation, ExtendedRowsCutTheErrorByFourFifthsWhateverTheObjectsWidth) {
  Phantom inserts = demo_phantom(190);
  const Phantom oval{{{15, -10, 0}, {200, 115, 1e5}, water, 20}};
  int number = 0;
  for (const Phantom& phantom : {Phantom{cylinder(145)}, Phantom{cylinder(260)}, oval, inserts}) {
    CircularScan wide = thin_circle(96, 120, 4);
    const Scan cut = counts_of(phantom, wide);
    wide.columns *= 3;

    const double left =
        error_left(counts_of(phantom, wide), cut, with("extend-rows", "on"), 0.8 * 132);
    EXPECT_LT(recorded(fmt::format("left_{}", ++number), left), 0.2);
  }
}

TEST(Truncation, ExtendingLeavesAnObjectThatFitsAlone) {
  const Scan scan = counts_of(demo_phantom(100), thin_circle(), 1e4);
  EXPECT_LT(largest_difference(slice(scan, with("extend-rows", "on")), slice(scan)), 1e-3 * water);
}

TEST(BadPixels, DeadHotAndStuckPixelsAndLinesAreFilled) {
  const Scan clean = counts_of(demo_phantom(100), thin_circle(192, 180, 12), 1e5);
  const Scan faulty = with_fault(clean, [](Ray ray, double counts) {
    if (ray.column == 70 || (ray.row == 5 && ray.column > 100)) return 0.0;
    if (ray.row == 6 && (ray.column == 85 || ray.column == 86)) return 65'535.0;
    if (ray.row == 5 && ray.column == 50) return counts / 2;
    return ray.column == 60 ? 9000 : counts;
  });
  const Options corrected = with("bad-pixels", "on");
  EXPECT_LT(recorded("left", error_left(clean, faulty, corrected)), 0.02);
  EXPECT_LT(rms_in_ring(slice(faulty, corrected), slice(clean), 0, 125), 0.02 * water);
  EXPECT_EQ(largest_difference(slice(clean, corrected), slice(clean)), 0);
}

TEST(BadPixels, LinesAreFilledUnderBinningToo) {
  const Scan clean = counts_of({cylinder(100)}, thin_circle(193, 180, 12), 1e5);
  const Scan faulty = with_fault(clean, [](Ray ray, double counts) {
    return ray.column == 70 ? 0 : ray.column == 111 ? 9000 : counts;
  });
  for (const char* binning : {"2", "3", "2,1"}) {
    const Options corrected = with_options(with("bin", binning), {{"bad-pixels", "on"}});
    const Volume truth = slice(clean, with("bin", binning));
    EXPECT_LT(rms_in_ring(slice(faulty, corrected), truth, 0, 90),
              0.05 * rms_in_ring(slice(faulty, with("bin", binning)), truth, 0, 90))
        << binning;
    EXPECT_EQ(largest_difference(slice(clean, corrected), truth), 0) << binning;
  }
}

TEST(BadPixels, AStuckRowIsFilledAlsoWhereItMatchesTheShadow) {
  const Scan clean = counts_of({cylinder(125)}, thin_circle(192, 180, 12), 1e5);
  const Scan faulty =
      with_fault(clean, [](Ray ray, double counts) { return ray.row == 5 ? 3000 : counts; });
  const Job job = Reconstructor().prepare(faulty, with("bad-pixels", "on"));
  EXPECT_EQ(job.corrections->repairs.size(), 192);
}

TEST(BadPixels, AWireOnTheAxisIsNotTakenForABadColumn) {
  Ellipsoid wire = cylinder(1);
  wire.attenuation = 0.4;
  const Scan scan = counts_of({wire}, thin_circle(), 1e4);
  EXPECT_EQ(largest_difference(slice(scan, with("bad-pixels", "on")), slice(scan)), 0);
}

TEST(Zingers, SpecksGoAndACrackStays) {
  const Phantom cracked{cylinder(100), {{30, 0, 0}, {30, 0.6, 1e5}, -water}};
  const Scan clean = counts_of(cracked, thin_circle());
  const Scan speckled = with_fault(clean, [](Ray ray, double counts) {
    return (ray.view * 7919 + ray.row * 613 + ray.column / 2 * 37) % 499 == 0 ? counts + 20'000
                                                                              : counts;
  });
  const Options corrected = with("zingers", "20");
  EXPECT_LT(recorded("left", error_left(clean, speckled, corrected)), 0.05);
  EXPECT_EQ(largest_difference(slice(clean, corrected), slice(clean)), 0);
}

TEST(Drift, ViewsAreLevelledByTheAirBesideTheObject) {
  const Scan clean = counts_of({cylinder(60, {40, 0, 0})}, thin_circle(), 1e5);
  const Scan drifting = with_fault(clean, [](Ray ray, double counts) {
    return counts * (1 - 0.0008 * ray.view + 0.03 * std::sin(ray.view));
  });
  EXPECT_LT(recorded("left", error_left(clean, drifting, with("drift", "on"))), 0.03);
}

TEST(Drift, WithNoAirItSaysSoAndChangesNothing) {
  const Scan scan = counts_of({cylinder(200)}, thin_circle(64, 60));
  const Result result = reconstruct(scan, with("drift", "on"));
  EXPECT_EQ(std::ranges::find(result.profile.notes, "drift", &Note::id)->severity,
            Severity::warning);
  EXPECT_EQ(largest_difference(result.volume, slice(scan)), 0);
}

TEST(FlatFields, ThoseFromBeforeAndAfterAreBlendedByView) {
  const Scan clean = counts_of(demo_phantom(100), thin_circle());
  const Fault final_gain = uneven_gain(192, 8);
  Scan scan = with_fault(clean, [&](Ray ray, double counts) {
    return std::lerp(counts, final_gain(ray, counts), ray.view / 179.0);
  });
  scan.flats = flat_field(scan, [](Ray, double counts) { return counts; });
  const double before = rms_in_ring(slice(scan), slice(clean), 0, 125);
  scan.late_flats = flat_field(scan, final_gain);
  // Left-out views keep their places in time.
  const Options thinned = with("skip-views", "0-19");
  EXPECT_LT(
      recorded("left", rms_in_ring(slice(scan, thinned), slice(clean, thinned), 0, 125) / before),
      0.02);
}

TEST(Scatter, AnEvenHazeIsSubtracted) {
  const Scan clean = counts_of({cylinder(70)}, thin_circle());
  const Scan hazy =
      with_fault(clean, [](Ray, double counts) { return 0.975 * counts + 0.025 * open_beam; });
  EXPECT_GT(cupping(slice(hazy), 70), 0.1);
  std::vector<float> shadow = read_rows(*hazy.projections, 0, {4, 1}).pixels;
  std::erase_if(shadow, [](float counts) { return counts > 0.85 * open_beam; });
  const double mean = std::accumulate(shadow.begin(), shadow.end(), 0.0) / std::ssize(shadow);
  const Options corrected = with("scatter", std::vector{100 * 0.025 * open_beam / mean});
  EXPECT_LT(recorded("left", error_left(clean, hazy, corrected)), 0.15);
}

TEST(Denoise, HalvesTheNoiseAndKeepsEdgesSharperThanAWindowThatDoesTheSame) {
  const Scan exact = counts_of({cylinder(60)}, thin_circle());
  const Scan noisy = counts_of({cylinder(60)}, thin_circle(), 2e4);
  const Options denoise = with("denoise", "2");
  EXPECT_LT(recorded("noise_left", error_left(exact, noisy, denoise, 45)), 0.5);
  const double kept =
      recorded("mtf50_ratio", mtf50(slice(noisy, denoise), 60) / mtf50(slice(exact), 60));
  const Options hann = with("window", "hann");
  EXPECT_GT(kept, 0.9);
  EXPECT_GT(kept, mtf50(slice(noisy, hann), 60) / mtf50(slice(exact), 60));
}

}  // namespace
}  // namespace feldspar::testing
