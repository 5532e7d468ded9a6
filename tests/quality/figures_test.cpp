#include <gtest/gtest.h>

#include "recon/analysis/quality/image_quality.h"
#include "recon/base/error.h"
#include "tests/support/cylinder.h"
#include "tests/support/volumes.h"

namespace feldspar {
namespace {

ImageQuality quality_of(const TestCylinder& cylinder, std::span<const Measurement> marked = {}) {
  return measure_quality(cylinder.volume(), cylinder.frame, {}, marked);
}

double figure(const TestCylinder& cylinder, Metric metric) {
  return quality_of(cylinder).values[metric].value();
}

/// Prints the worst of a sweep, which docs/performance.md quotes.
class WorstError {
 public:
  WorstError(std::string name, double tolerance) : name_(std::move(name)), tolerance_(tolerance) {}
  ~WorstError() { std::printf("Worst error of %s: %.2f%%\n", name_.c_str(), 100 * worst_); }

  void expect(std::optional<double> measured, double truth) {
    const double error = std::abs(measured.value_or(0) / truth - 1);
    EXPECT_LT(error, tolerance_) << name_ << " is " << measured.value_or(0) << ", not " << truth;
    worst_ = std::max(worst_, error);
  }

 private:
  std::string name_;
  double tolerance_, worst_ = 0;
};

TEST(Mtf, OfAKnownGaussianBlurIsMeasuredWithinThreePercent) {
  for (const double noise : {0.0, 0.0004, 0.001}) {
    const std::string at = " at noise " + std::to_string(noise);
    WorstError mtf50("MTF50" + at, 0.03), mtf10("MTF10" + at, noise < 0.001 ? 0.04 : 0.1);
    for (const double blur_mm : {0.05, 0.08, 0.12, 0.2, 0.35}) {
      for (unsigned seed = 1; seed <= (noise > 0 ? 4 : 1); ++seed) {
        const TestCylinder cylinder{.blur_mm = blur_mm, .noise = noise, .seed = seed};
        const MetricValues values = quality_of(cylinder).values;
        mtf50.expect(values[Metric::mtf50], cylinder.frequency_at(0.5));
        mtf10.expect(values[Metric::mtf10], cylinder.frequency_at(0.1));
        EXPECT_NEAR(values[Metric::diameter].value_or(0), 20, 0.01);
      }
    }
  }
}

TEST(Mtf, IsTheSameInRtksFrameAndForASmallOrExactlyCentredCylinder) {
  for (const TestCylinder& cylinder :
       {TestCylinder{.frame = Frame::axis_y}, TestCylinder{.centre = {5, 3, 0}, .radius_mm = 2.5},
        TestCylinder{.centre = {}}}) {
    EXPECT_NEAR(figure(cylinder, Metric::mtf50) / cylinder.frequency_at(0.5), 1, 0.01);
  }
}

TEST(Mtf, IsOfTheBodyNotOfADenseInsert) {
  const TestCylinder cylinder{
      .noise = 0.0004, .fault = [](Vec3 p) { return length(p - Vec3{1, 1, 0}) < 2.5 ? 12 : 1; }};
  EXPECT_NEAR(figure(cylinder, Metric::diameter), 20, 0.01);
  EXPECT_NEAR(figure(cylinder, Metric::mtf50) / cylinder.frequency_at(0.5), 1, 0.03);
}

TEST(Mtf, IsNotTakenFromTheMaskOfTheFieldOfView) {
  const TestCylinder filling{
      .radius_mm = 50, .noise = 0, .fault = [](Vec3 p) { return length(p) < 12; }};
  const ImageQuality quality = quality_of(filling);
  EXPECT_FALSE(quality.values[Metric::mtf50]);
  EXPECT_NEAR(quality.values[Metric::mean].value(), 0.02, 1e-6);
  EXPECT_EQ(quality.notes.at(0).id, "no-edge");
}

double cupped(Vec3 p) { return 0.88 + 0.12 * (p.x * p.x + p.y * p.y) / 100; }

TEST(Noise, IsMeasuredWithinTwoPercentDespiteCuppingAndAnInsert) {
  WorstError worst("noise", 0.02);
  for (const double noise : {0.0001, 0.001, 0.003}) {
    for (unsigned seed = 1; seed <= 4; ++seed) {
      const auto fault = [](Vec3 p) { return cupped(p) + (length(p - Vec3{4, 2, 0}) < 1 ? 2 : 0); };
      worst.expect(quality_of({.noise = noise, .seed = seed, .fault = fault}).values[Metric::noise],
                   noise);
    }
  }
  const MetricValues values = quality_of({.noise = 0.001}).values;
  EXPECT_NEAR(values[Metric::snr].value(), 20, 0.4);
  EXPECT_NEAR(values[Metric::cnr].value(), 20, 0.4);
}

TEST(Evenness, CuppingAndNonUniformityMatchAParabola) {
  // The mean of r² is half the radius squared in a circle, and the mean of both in an annulus.
  const double centre = 0.88 + 0.12 * 0.02, rim = 0.88 + 0.12 * (0.64 + 0.81) / 2;
  const double aside = 0.88 + 0.12 * (0.49 + 0.15 * 0.15 / 2);
  const MetricValues values = quality_of({.centre = {}, .fault = cupped}).values;
  EXPECT_NEAR(values[Metric::cupping].value(), 100 * (rim - centre) / rim, 0.05);
  EXPECT_NEAR(values[Metric::non_uniformity].value(), 100 * (aside - centre) / centre, 0.05);
  EXPECT_NEAR(figure({}, Metric::cupping), 0, 0.01);
}

TEST(Rings, AreMeasuredAboutTheAxisWithoutNoiseOrCupping) {
  // Two rings of 5%, each two voxels wide, cover this share of the inner 90% of the disk.
  const double share = 2 * pi * (3.1 + 6.1) * 0.2 / (pi * 81);
  const auto ringed = [](Vec3 p) {
    return 1 + (std::abs(length(p) - 3.1) < 0.1   ? 0.05
                : std::abs(length(p) - 6.1) < 0.1 ? -0.05
                                                  : 0);
  };
  const double truth = 5 * std::sqrt(share);
  EXPECT_NEAR(figure({.centre = {1, 1, 0}, .noise = 0.001, .fault = ringed}, Metric::rings), truth,
              0.1 * truth);
  EXPECT_LT(figure({.noise = 0.001, .fault = cupped}, Metric::rings), 0.25 * truth);
}

TEST(Figures, OfAnObjectThatIsNotRoundComeFromMarkedRegions) {
  const TestCylinder bar{.radius_mm = 50, .noise = 0.001, .fault = [](Vec3 p) {
                           return std::abs(p.x) < 9 && std::abs(p.y) < 9 ? (p.x > 0 ? 1.2 : 1) : 0;
                         }};
  EXPECT_EQ(quality_of(bar).values, MetricValues{});
  const std::vector<Measurement> marked{
      {"Right", Shape::rectangle, {{1, -8, 0}, {8, 8, 0}}, {}, Role::signal},
      {"Left", Shape::circle, {{-4.5, 0, 0}, {-0.5, 0, 0}}, {}, Role::background}};
  const MetricValues values = quality_of(bar, marked).values;
  EXPECT_NEAR(values[Metric::snr].value(), 24, 0.5);
  EXPECT_NEAR(values[Metric::cnr].value(), 4, 0.1);
  EXPECT_FALSE(values[Metric::mtf50]);
}

TEST(Figures, OfAnEmptyVolumeOrOutsideItAreRefusedInWords) {
  const auto blank = std::make_shared<Volume>(centred_grid({30, 30, 4}, {1, 1, 1}));
  EXPECT_EQ(measure_quality(blank, Frame::axis_z).notes.at(0).id, "no-cylinder");
  EXPECT_THROW(measure_quality(blank, Frame::axis_z, 2.5), Error);
}

TEST(Measurement, AProfileGivesTheWidthOfAWallOrAGapButNotOfAnEdge) {
  const auto profile_of = [](const std::function<double(double)>& value) {
    Curve curve;
    for (int n = 0; n < 60; ++n) curve.push_back({0.5 * n, value(0.5 * n)});
    return curve;
  };
  const auto wall = [](double x) { return std::erf(x - 11.2) - std::erf(x - 18.55); };
  EXPECT_NEAR(width_at_half_height(profile_of(wall)).value(), 7.35, 0.03);
  EXPECT_NEAR(width_at_half_height(profile_of([&](double x) { return 5 - wall(x); })).value(), 7.35,
              0.03);
  EXPECT_FALSE(width_at_half_height(profile_of([](double x) { return std::erf(x - 15); })));
}

TEST(Measurement, ReadsEachVoxelOfARegionOnceOnAnUnevenGrid) {
  const auto volume = volume_from({.size = {20, 5, 20}, .spacing = {0.5, 1, 2}},
                                  [](Vec3 p) { return p.x + 100 * p.y; });
  const PlaneAxes coronal{{1, 0, 0}, {0, 0, 1}};
  const Reading box =
      measure(voxels_of(*volume), {"", Shape::rectangle, {{0.9, 2, 1}, {3.1, 2, 7}}, coronal});
  EXPECT_EQ(box.values.count(), 5 * 3);
  EXPECT_DOUBLE_EQ(box.values.mean(), 202);
  EXPECT_NEAR(box.values.deviation(), std::sqrt(0.5 * 15 / 14), 1e-9);
  EXPECT_NEAR(box.area_mm2.value(), 2.2 * 6, 1e-9);

  const Reading line =
      measure(voxels_of(*volume), {"", Shape::profile, {{1, 1, 4}, {4, 1, 8}}, coronal});
  EXPECT_DOUBLE_EQ(line.profile.back().x, 5);
  for (const auto [x, y] : line.profile) EXPECT_NEAR(y, 101 + 0.6 * x, 1e-4);
  EXPECT_NEAR(
      dimensions_of({"", Shape::angle, {{2, 1, 0}, {1, 1, 0}, {0, 2, 0}}}).angle_deg.value(), 135,
      1e-9);
}

}  // namespace
}  // namespace feldspar
