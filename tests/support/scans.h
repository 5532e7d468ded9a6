#pragma once

#include <functional>
#include <optional>

#include "recon/base/error.h"
#include "recon/geometry/circular.h"
#include "recon/simulate/phantom.h"
#include "recon/volume/volume.h"

namespace feldspar::testing {

/// A full turn with a cone half-angle of 7.6°, whose field of view holds demo_phantom(100).
CircularScan test_circle(int pixels = 64, int views = 90);

/// The Error that `action` throws; the test fails if there is none.
Error error_of(const std::function<void()>& action);

/// Positions are in the volume's own frame.
double mean_in_ball(const Volume& volume, Vec3 centre, double radius_mm);
/// The centre of mass of what exceeds `background`.
Vec3 centroid_in_ball(const Volume& volume, Vec3 centre, double radius_mm, double background);

double peak(const Volume& volume);
double rms_difference(const Volume& a, const Volume& b);
double largest_difference(const Volume& a, const Volume& b);

}  // namespace feldspar::testing
