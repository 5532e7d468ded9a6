#include "recon/methods/iterative/iteration.h"
#include "recon/options/option_binding.h"

namespace feldspar {
namespace {

struct SartOptions {
  std::optional<std::int64_t> subset_views;
  double relaxation = 0.5;
  bool non_negative = true;
  double total_variation = 0;

  bool operator==(const SartOptions&) const = default;
};

/// Ordered-subset SART (Andersen and Kak, 1984). Its residual is gathered on the way, each subset's
/// before that subset's update.
class Sart final : public Solver, Equations {
 public:
  Sart(const Equations& equations, const SartOptions& options)
      : Equations(equations),

        update_{.average = true,
                .scale = static_cast<float>(options.relaxation),
                .non_negative = options.non_negative},
        smoothing_(options.total_variation),
        residuals_(operators.allocate(problem.subsets.front().count * view_pixels())) {
    if (smoothing_ == 0) return;
    spare_ = operators.allocate(std::ssize(volume));
    regulariser_ = operators.total_variation(shape_of(problem.grid));
  }

  double iterate(const GoOn& go_on) override {
    if (smoothing_ > 0) operators.axpby(1, volume, 0, spare_.values);
    double squares = 0;
    double pixels = 0;
    for (const ViewRange views : problem.subsets) {
      const Values residual = residuals_.values.first(views.count * view_pixels());
      projector.forward(volume, views, residual);
      operators.axpby(1, views_of(measured, views), -1, residual);
      squares += operators.dot(residual, residual);
      pixels += static_cast<double>(residual.size());
      whole_projector.apply_ray_lengths(residual, views, RayLengths::divide);
      projector.backproject(residual, views, update_, volume);
      if (!go_on(1.0 / static_cast<double>(problem.subsets.size()))) break;
    }
    if (smoothing_ > 0) lower_total_variation(go_on);
    return std::sqrt(squares / pixels);
  }

  SolverState state() override { return {{volume}}; }

 private:
  /// Steps are a share of what the pass changed, so the setting does not depend on the scan's scale
  /// (Sidky and Pan, Phys. Med. Biol. 53, 2008).
  void lower_total_variation(const GoOn& go_on) {
    constexpr int steps = 10;
    operators.axpby(1, volume, -1, spare_.values);
    const double step_length = smoothing_ * std::sqrt(operators.dot(spare_.values, spare_.values));
    for (int step = 0; step < steps && go_on(0); ++step) {
      regulariser_(volume, spare_.values);
      const double gradient_norm = std::sqrt(operators.dot(spare_.values, spare_.values));
      if (gradient_norm == 0) return;
      operators.axpby(static_cast<float>(-step_length / gradient_norm), spare_.values, 1, volume,
                      update_.non_negative ? 0 : -HUGE_VALF);
    }
  }

  VoxelUpdate update_;
  double smoothing_;
  Regulariser regulariser_;
  Buffer residuals_, spare_;
};

Algorithm sart(const Options& all) {
  const auto& options = all.of<SartOptions>();
  return {.subset_views =
              [options](int views) {
                return static_cast<int>(options.subset_views.value_or(default_subset_views(views)));
              },
          .volumes = options.total_variation > 0 ? 2 : 1,
          .slowness = 2.3,
          .start =
              [options](const Equations& equations) {
                return std::make_unique<Sart>(equations, options);
              }};
}

}  // namespace

Method sart_method() {
  return iterative_method(
      "sart", sart,
      in_group("method", {option(&SartOptions::subset_views, "subset-views", "Views per update",
                                 "The number of views that sart uses for each update. Default: a "
                                 "sixtieth of the views, from 1 to 16.",
                                 {.minimum = 1, .maximum = most_views_at_once}),
                          option(&SartOptions::relaxation, "relaxation", "Relaxation",
                                 "The fraction of each update that sart applies. Higher converges "
                                 "sooner and is noisier.",
                                 {.minimum = 0.001, .maximum = 1.9}),
                          option(&SartOptions::non_negative, "non-negative", "No negative values",
                                 "Keeps sart's voxels at zero or above."),
                          option(&SartOptions::total_variation, "tv", "Total variation",
                                 "The strength of total variation (TV) smoothing in sart, which "
                                 "keeps edges. 0 is off; try 0.1.",
                                 {.minimum = 0, .maximum = 1})}));
}

}  // namespace feldspar
