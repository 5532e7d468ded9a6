#pragma once

#include "recon/methods/iterative/operators.h"

namespace feldspar {

/// An iterative method on values that stay in the back end's memory.
class Solver {
 public:
  /// Takes the share of the iteration that was just done; false ends the iteration early.
  using GoOn = std::function<bool(double share)>;

  virtual ~Solver() = default;
  /// Improves the volume, and returns the RMS difference of measured and computed line integrals.
  virtual double iterate(const GoOn& go_on) = 0;
};

struct Equations {
  Operators& operators;
  const SystemMatrix& system;
  Values measured;  ///< A solver may overwrite these.
  Values volume;    ///< The starting point, and then the result.
};

/// Ordered-subset SART (Andersen and Kak, 1984). Its residual is gathered on the way, each subset's
/// before that subset's update.
std::unique_ptr<Solver> make_sart(const Equations& equations, std::vector<ViewRange> subsets,
                                  const Options& options);

/// Conjugate gradients on the normal equations (Hestenes and Stiefel, 1952).
std::unique_ptr<Solver> make_cgls(const Equations& equations);

}  // namespace feldspar
