#include "recon/methods/iterative/solvers.h"

namespace feldspar {
namespace {

using Interpolation = Operators::Interpolation;

Values views_of(const SystemMatrix& system, Values projections, ViewRange views) {
  return projections.subspan(views.first * system.view_pixels(),
                             views.count * system.view_pixels());
}

class Sart final : public Solver, Equations {
 public:
  Sart(const Equations& equations, std::vector<ViewRange> subsets, const Options& options)
      : Equations(equations),
        subsets_(std::move(subsets)),
        update_{.average = true,
                .scale = static_cast<float>(options.relaxation),
                .non_negative = options.non_negative},
        smoothing_(options.total_variation),
        residuals_(operators.allocate(subsets_.front().count * system.view_pixels())) {
    if (smoothing_ > 0) spare_ = operators.allocate(system.voxels());
  }

  double iterate(const GoOn& go_on) override {
    if (smoothing_ > 0) operators.axpby(1, volume, 0, spare_);
    double squares = 0;
    double pixels = 0;
    for (const ViewRange views : subsets_) {
      const Values residual = residuals_.first(views.count * system.view_pixels());
      operators.project(volume, views, residual, Interpolation::quickest);
      operators.axpby(1, views_of(system, measured, views), -1, residual);
      squares += operators.dot(residual, residual);
      pixels += static_cast<double>(residual.size());
      operators.divide_by_ray_lengths(residual, views);
      operators.backproject(residual, views, update_, volume);
      if (!go_on(1.0 / static_cast<double>(subsets_.size()))) break;
    }
    if (smoothing_ > 0) lower_total_variation(go_on);
    return std::sqrt(squares / pixels);
  }

 private:
  /// Steps are a share of what the pass changed, so the setting does not depend on the scan's scale
  /// (Sidky and Pan, Phys. Med. Biol. 53, 2008).
  void lower_total_variation(const GoOn& go_on) {
    constexpr int steps = 10;
    operators.axpby(1, volume, -1, spare_);
    const double step_length = smoothing_ * std::sqrt(operators.dot(spare_, spare_));
    for (int step = 0; step < steps && go_on(0); ++step) {
      operators.total_variation_gradient(volume, spare_);
      const double gradient_norm = std::sqrt(operators.dot(spare_, spare_));
      if (gradient_norm == 0) return;
      operators.axpby(static_cast<float>(-step_length / gradient_norm), spare_, 1, volume,
                      update_.non_negative ? 0 : -HUGE_VALF);
    }
  }

  std::vector<ViewRange> subsets_;
  VoxelUpdate update_;
  double smoothing_;
  Values residuals_, spare_;
};

class Cgls final : public Solver, Equations {
 public:
  explicit Cgls(const Equations& equations)
      : Equations(equations),
        projected_direction_(operators.allocate(std::ssize(measured))),
        gradient_(operators.allocate(system.voxels())),
        direction_(operators.allocate(system.voxels())) {}

  double iterate(const GoOn& go_on) override {
    const Values residual = measured;
    const auto norm = [&] {
      return std::sqrt(operators.dot(residual, residual) / static_cast<double>(residual.size()));
    };
    if (!started_) {
      const bool from_zero = operators.dot(volume, volume) == 0;
      if (!from_zero && !project(volume, 0, go_on)) return norm();
      operators.axpby(-1, projected_direction_, 1, residual);
      started_ = true;
    }

    operators.axpby(0, gradient_, 0, gradient_);
    const auto add_transpose = [&](ViewRange views) {
      operators.add_transpose(views_of(system, residual, views), views, gradient_);
    };
    if (!over_views(add_transpose, 0.5, go_on)) return norm();
    const double gradient_norm2 = operators.dot(gradient_, gradient_);
    operators.axpby(
        1, gradient_,
        last_gradient_norm2_ > 0 ? static_cast<float>(gradient_norm2 / last_gradient_norm2_) : 0,
        direction_);
    last_gradient_norm2_ = gradient_norm2;

    if (!project(direction_, 0.5, go_on)) return norm();
    const double curvature = operators.dot(projected_direction_, projected_direction_);
    if (curvature > 0) {
      // An exact line search: the textbook step in theory, and in practice never uphill.
      const auto step =
          static_cast<float>(operators.dot(residual, projected_direction_) / curvature);
      operators.axpby(step, direction_, 1, volume);
      operators.axpby(-step, projected_direction_, 1, residual);
    }
    return norm();
  }

 private:
  /// A few views at a time, for progress and for stopping.
  bool over_views(const std::function<void(ViewRange)>& apply, double share,
                  const GoOn& go_on) const {
    constexpr int part = 4;
    bool going = true;
    in_parts(system.all_views(), part, [&](ViewRange views) {
      if (!going) return;
      apply(views);
      going = go_on(share * views.count / system.all_views().count);
    });
    return going;
  }

  bool project(Values from, double share, const GoOn& go_on) {
    return over_views(
        [&](ViewRange views) {
          operators.project(from, views, views_of(system, projected_direction_, views),
                            Interpolation::exact);
        },
        share, go_on);
  }

  Values projected_direction_, gradient_, direction_;
  bool started_ = false;
  double last_gradient_norm2_ = 0;
};

}  // namespace

std::unique_ptr<Solver> make_sart(const Equations& equations, std::vector<ViewRange> subsets,
                                  const Options& options) {
  return std::make_unique<Sart>(equations, std::move(subsets), options);
}

std::unique_ptr<Solver> make_cgls(const Equations& equations) {
  return std::make_unique<Cgls>(equations);
}

}  // namespace feldspar
