#include "recon/cpu/faulty_pixels.h"

#include <gtest/gtest.h>

#include <limits>
#include <vector>

#include "recon/preprocess/pixel_math.h"

namespace feldspar::testing {
namespace {

template <typename Pixel>
void expect_found_anywhere(Pixel fault) {
  const bool usable = is_usable(fault);
  for (const std::size_t length : {1, 7, 64, 131}) {
    for (std::size_t place = 0; place < length; ++place) {
      std::vector<Pixel> row(length, 60'000);
      ASSERT_TRUE(glance_at(row).all_finite && glance_at(row).all_positive);
      row[place] = fault;
      ASSERT_FALSE(usable ? glance_at(row).all_positive : glance_at(row).all_finite);
      ASSERT_EQ(count_faulty(row).not_finite, usable ? 0 : 1);
      ASSERT_EQ(count_faulty(row).not_positive, usable ? 1 : 0);
    }
  }
}

TEST(FaultyPixels, OneIsFoundAtAnyPlaceOfAnyRow) {
  using Floats = std::numeric_limits<float>;
  for (const float fault :
       {0.0F, -0.0F, -2.0F, 1e20F, Floats::quiet_NaN(), Floats::infinity(), -Floats::infinity()}) {
    SCOPED_TRACE(fault);
    expect_found_anywhere(fault);
  }
  expect_found_anywhere(std::uint16_t{0});
}

}  // namespace
}  // namespace feldspar::testing
