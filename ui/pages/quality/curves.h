#pragma once

#include <QPolygonF>

#include "recon/analysis/quality/statistics.h"

namespace feldspar {

inline QPolygonF qt_points(const Curve& curve) {
  QPolygonF points;
  for (const auto [x, y] : curve) points << QPointF(x, y);
  return points;
}

}  // namespace feldspar
