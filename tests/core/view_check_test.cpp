#include "recon/scan/view_check.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "recon/base/error.h"
#include "recon/geometry/circular.h"

namespace feldspar {
namespace {

/// Twelve views of a ramp of counts, which a test can spoil.
struct Series final : ProjectionSource {
  StackLayout layout() const override {
    return {.columns = 10, .rows = 10, .views = 12, .type = PixelType::u16, .full_scale = 65535};
  }
  Access access() const override { return Access::memory; }
  std::string name(int view) const override {
    return "scan2/p" + std::to_string(4 * (view < first_after_gap ? view : view + 2)) + ".tif";
  }
  void read(int view, RowRange /*rows*/, std::span<std::byte> out) const override {
    if (view == unreadable) throw input_error("The file is cut short.", "");
    const int gain = gains.contains(view) ? gains.at(view) : 100;
    auto* pixels = reinterpret_cast<std::uint16_t*>(out.data());
    for (int n = 0; n < 100; ++n) pixels[n] = std::min(gain * n, 16383);
  }

  std::map<int, int> gains;
  int unreadable = -1;
  int first_after_gap = 12;
};

std::map<int, ViewFault> faults(const Series& series, const std::vector<double>& angles = {}) {
  std::map<int, ViewFault> found;
  const auto checks = check_views(series, angles);
  for (int view = 0; view < std::ssize(checks); ++view) {
    if (checks[view].fault != ViewFault::none) found[view] = checks[view].fault;
  }
  return found;
}

TEST(ViewCheck, PassesASoundSeriesAndGivesItsMeans) {
  EXPECT_TRUE(faults({}, even_angles_deg(12, -360)).empty());
  EXPECT_EQ(check_views(Series{}, {})[5].mean, 4950);
}

TEST(ViewCheck, FlagsBlankSaturatedUnreadableAndSkippedViews) {
  Series series;
  series.gains = {{2, 1}, {4, 200}};
  series.unreadable = 6;
  series.first_after_gap = 9;
  const std::map<int, ViewFault> expected{{2, ViewFault::blank},
                                          {4, ViewFault::saturated},
                                          {6, ViewFault::missing},
                                          {9, ViewFault::missing}};
  EXPECT_EQ(faults(series), expected);
  EXPECT_TRUE(check_views(series, {})[9].reason.starts_with("2 missing"));
}

TEST(ViewCheck, FlagsAGapInTheAnglesButNotTheirWrapping) {
  const std::vector<double> angles{330, 340, 350, 0, 10, 20, 50, 60, 70, 80, 90, 100};
  EXPECT_EQ(faults({}, angles), (std::map<int, ViewFault>{{6, ViewFault::missing}}));
}

}  // namespace
}  // namespace feldspar
