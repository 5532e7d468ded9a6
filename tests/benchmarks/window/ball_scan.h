#pragma once

#include <cstring>

#include "recon/base/parallel.h"
#include "tests/support/scans.h"

namespace feldspar {

/// 16-bit counts of a ball of water. It looks the same from all sides, so one view makes them all.
inline Scan ball_scan(const CircularScan& circle) {
  const Phantom ball{{.radii_mm = {120, 120, 120}, .attenuation = water_attenuation}};
  const Exposure exposure{.i0 = 60'000};
  CircularScan one_view = circle;
  one_view.angles_deg = {0};
  const auto first = phantom_source(ball, circular_geometry(one_view), exposure);
  StackLayout layout = first->layout();
  std::vector<std::byte> pixels(layout.row_bytes() * layout.rows);
  first->read(0, {.count = layout.rows}, pixels);

  layout.views = static_cast<int>(circle.angles_deg.size());
  const auto all = std::make_shared<MemorySource>(layout);
  parallel_for(layout.views, [&](std::int64_t view) {
    std::memcpy(all->pixels<std::uint16_t>(view).data(), pixels.data(), pixels.size());
  });
  return {.facts = {.i0 = Sourced<double>{exposure.i0}},
          .geometry = circular_geometry(circle),
          .projections = all};
}

}  // namespace feldspar
