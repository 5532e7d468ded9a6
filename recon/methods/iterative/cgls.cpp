#include "recon/methods/iterative/iteration.h"

namespace feldspar {
namespace {

/// Conjugate gradients on the normal equations (Hestenes and Stiefel, 1952).
class Cgls final : public Solver, Equations {
 public:
  explicit Cgls(const Equations& equations)
      : Equations(equations),
        projected_direction_(operators.allocate(std::ssize(measured))),
        gradient_(operators.allocate(std::ssize(volume))),
        direction_(operators.allocate(std::ssize(volume))) {}

  double iterate(const GoOn& go_on) override {
    const Values residual = measured;
    const auto norm = [&] {
      return std::sqrt(operators.dot(residual, residual) / static_cast<double>(residual.size()));
    };
    if (started_ == 0) {
      const bool from_zero = operators.dot(volume, volume) == 0;
      if (!from_zero && !project(volume, 0, go_on)) return norm();
      operators.axpby(-1, projected_direction_.values, 1, residual);
      started_ = 1;
    }

    operators.clear(gradient_.values);
    const auto add_adjoint = [&](ViewRange views) {
      projector.add_adjoint(views_of(residual, views), views, gradient_.values);
    };
    if (!over_views(add_adjoint, 0.5, go_on)) return norm();
    const double gradient_norm2 = operators.dot(gradient_.values, gradient_.values);
    operators.axpby(
        1, gradient_.values,
        last_gradient_norm2_ > 0 ? static_cast<float>(gradient_norm2 / last_gradient_norm2_) : 0,
        direction_.values);
    last_gradient_norm2_ = gradient_norm2;

    if (!project(direction_.values, 0.5, go_on)) return norm();
    const double curvature =
        operators.dot(projected_direction_.values, projected_direction_.values);
    if (curvature > 0) {
      // An exact line search: the textbook step in theory, and in practice never uphill.
      const auto step =
          static_cast<float>(operators.dot(residual, projected_direction_.values) / curvature);
      operators.axpby(step, direction_.values, 1, volume);
      operators.axpby(-step, projected_direction_.values, 1, residual);
    }
    return norm();
  }

  SolverState state() override { return {{volume, measured, direction_.values}, numbers_}; }

 private:
  /// A few views at a time, for progress and for stopping.
  bool over_views(const std::function<void(ViewRange)>& apply, double share,
                  const GoOn& go_on) const {
    const ViewRange all{0, static_cast<int>(problem.source_views.size())};
    bool going = true;
    in_parts(all, views_at_once, [&](ViewRange views) {
      if (!going) return;
      apply(views);
      going = go_on(share * views.count / all.count);
    });
    return going;
  }

  bool project(Values from, double share, const GoOn& go_on) {
    return over_views(
        [&](ViewRange views) {
          projector.forward(from, views, views_of(projected_direction_.values, views));
        },
        share, go_on);
  }

  Buffer projected_direction_, gradient_, direction_;
  std::array<double, 2> numbers_{};
  double &started_ = numbers_[0], &last_gradient_norm2_ = numbers_[1];
};

Algorithm cgls(const Options& /*options*/) {
  return {.subset_views = default_subset_views,
          .volumes = 3,
          .projection_sets = 2,
          .ray_driven = true,
          .slowness = 6,
          .start = [](const Equations& equations) { return std::make_unique<Cgls>(equations); }};
}

}  // namespace

Method cgls_method() { return iterative_method("cgls", cgls); }

}  // namespace feldspar
