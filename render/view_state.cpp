#include "render/view_state.h"

#include <algorithm>

namespace feldspar {

Plane ViewState::plane(SliceKind kind, const Bounds& bounds, Frame frame, const Viewport& viewport,
                       std::array<int, 2> pixels, int margin_px) const {
  // Fitting by the straight axes keeps the scale steady while the plane is turned.
  const PlaneAxes straight = slice_axes(kind, frame);
  const auto fitting_mm = [&](Vec3 direction, int count) {
    return std::abs(dot(bounds.size(), direction)) / std::max(1, count - 2 * margin_px);
  };
  const double fit_mm =
      std::max(fitting_mm(straight.right, pixels[0]), fitting_mm(straight.up, pixels[1]));
  const Vec3 focus = bounds.centre() + viewport.pan_mm, normal = axes_of(kind).normal();
  return {.centre = focus - dot(focus - crosshair, normal) * normal,
          .axes = axes_of(kind),
          .pixel_mm = fit_mm > 0 ? fit_mm / viewport.zoom : 1,
          .columns = pixels[0],
          .rows = pixels[1]};
}

PlaneAxes corner_axes(Frame frame) {
  const Vec3 eye = normalised({0.55, -0.8, 0.42});
  const Vec3 right = normalised(cross({0, 0, 1}, eye));
  return {from_scanner_frame(frame, right), from_scanner_frame(frame, cross(eye, right))};
}

}  // namespace feldspar
