#include "recon/trajectories/coverage.h"

#include "recon/geometry/bearings.h"

namespace feldspar {

FanParts fan_parts(Beam beam, const View& view, Vec3 point) {
  const Bearings bearings(beam, view);
  if (beam == Beam::parallel) return {.lateral = dot(point, bearings.across)};
  const Vec3 ray = point - view.source;
  return {.lateral = dot(ray, bearings.across), .depth = -dot(ray, bearings.toward_source)};
}

}  // namespace feldspar
