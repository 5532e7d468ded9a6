#pragma once

#include "recon/check/misfit.h"

namespace feldspar {

/// A reason to distrust a volume.
struct Doubt {
  std::string cause;
  std::string advice;
};

struct GeometryCheck {
  /// Misfit::share() of the job's own geometry; empty if too few rays were measured from both ends.
  std::optional<double> misfit;
  std::vector<Doubt> doubts;
  /// The misfit is far above the noise, and nothing that was tried explains it.
  bool unexplained = false;
};

/// Asks whether another axis, arc, direction or fan, or a moving object, makes opposite rays agree
/// clearly better. How well they agree at best depends on noise and on the cone, so that alone says
/// little.
GeometryCheck check_geometry_fit(const Job& job, const Sinograms& sinograms,
                                 const std::stop_token& stop);

}  // namespace feldspar
