#pragma once

#include <QString>

#include "recon/volume/ticks.h"

namespace feldspar {

/// In the user's locale, to the precision of `step`.
QString fixed_text(double value, double step);
/// In the user's locale, with at least four significant digits.
QString value_text(double value);

/// The axis that a direction is nearest to, such as "+X".
QString direction_text(Vec3 direction);

}  // namespace feldspar
