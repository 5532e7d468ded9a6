#include <fmt/format.h>

#include <algorithm>

#include "recon/methods/iterative/iteration.h"
#include "recon/methods/iterative/noise_level.h"
#include "recon/options/option_binding.h"

namespace feldspar {
namespace {

// These were chosen on phantoms of 60 to 180 views, with a thousand to 100,000 photons a pixel.
/// The penalty's curvature against the misfit's, for rays one voxel long.
constexpr double stiffness = 3.5;
/// The least difference that counts as an edge, and the change that ends the work, in units of
/// noise.
constexpr double edge_noises = 0.3, settled_noises = 0.02;
/// Exact views still differ from those of voxels, as if by this share of the attenuation.
constexpr double least_noise = 0.02;

constexpr std::int64_t most_watched_slices = 8;

struct PwlsOptions {
  double strength = 1;

  bool operator==(const PwlsOptions&) const = default;
};

/// Least squares weighted by the photon counts, with an edge-preserving penalty, by ordered subsets
/// and momentum (Kim, Ramani and Fessler, IEEE Trans. Med. Imaging 34, 2015). The penalty follows
/// the weights, so that the resolution is about the same everywhere.
class Pwls final : public Solver, Equations {
 public:
  Pwls(const Equations& equations, const PwlsOptions& options)
      : Equations(equations),
        level_(noise_level(run, problem)),
        noise_(std::hypot(level_.voxel_noise, least_noise * level_.attenuation)),
        strength_(options.strength),
        open_beam_(operators.allocate(view_pixels())),
        residuals_(operators.allocate(problem.subsets.front().count * view_pixels())),
        ahead_(operators.allocate(std::ssize(volume))),
        gradient_(operators.allocate(std::ssize(volume))),
        curvature_(operators.allocate(std::ssize(volume))),
        watched_(operators.allocate(slice_voxels() *
                                    std::min(most_watched_slices, problem.wanted.size[2]))) {
    if (shadows.empty()) shadows = measured;
    const std::vector<float> shares = open_beam_shares(run, problem);
    operators.write(open_beam_.values, view_pixels(),
                    [&](std::int64_t /*first*/, std::span<float> piece) {
                      std::ranges::copy(shares, piece.begin());
                    });
    operators.axpby(1, volume, 0, ahead_.values);
    watched_change();
  }

  double iterate(const GoOn& go_on) override {
    if (step_.along_x == 0 && !prepare(go_on)) return 0;
    const std::span<const ViewRange> subsets = problem.subsets;
    const auto updates =
        static_cast<std::size_t>(std::max(1.0, subsets.size() / subsets_together_));
    double squares = 0, pixels = 0;
    for (std::size_t update = 0; update < updates; ++update) {
      const std::size_t first = update * subsets.size() / updates,
                        end = (update + 1) * subsets.size() / updates;
      int views_taken = 0;
      for (const ViewRange views : subsets.subspan(first, end - first)) {
        const Values residual = room_for(views);
        projector.forward(ahead_.values, views, residual);
        operators.axpby(-1, views_of(measured, views), 1, residual);
        squares += operators.dot(residual, residual);
        pixels += static_cast<double>(residual.size());
        send_back(residual, views, {.from_zero = views_taken == 0}, gradient_.values);
        views_taken += views.count;
        if (!go_on(1.0 / static_cast<double>(subsets.size()))) return std::sqrt(squares / pixels);
      }
      step_.gradient_scale =
          static_cast<float>(problem.source_views.size()) / static_cast<float>(views_taken);
      move_on();
    }
    judge();
    return std::sqrt(squares / pixels);
  }

  SolverState state() override { return {{volume, ahead_.values, watched_.values}, numbers_}; }

  std::optional<bool> converged() const override { return settled_ != 0; }

  std::optional<Note> note() const override {
    if (step_.per_edge == 0) return std::nullopt;
    return Note{Severity::info, "pwls-strength",
                fmt::format("FDK would leave noise of about {:.2g}/mm. Differences well above "
                            "{:.2g}/mm are kept as edges.",
                            level_.voxel_noise, 1 / step_.per_edge)};
  }

 private:
  Values room_for(ViewRange views) const {
    return residuals_.values.first(views.count * view_pixels());
  }

  void send_back(Values pixels, ViewRange views, const VoxelUpdate& update, Values to) {
    operators.weigh(open_beam_.values, views_of(shadows, views), pixels);
    projector.backproject(pixels, views, update, to);
  }

  /// The misfit's curvature is that of the steepest subset, or voxels that few views see would
  /// overshoot.
  bool prepare(const GoOn& go_on) {
    double squares = 0;
    for (const ViewRange views : problem.subsets) {
      const Values chords = room_for(views);
      projector.apply_ray_lengths(chords, views, RayLengths::store);
      squares += operators.dot(chords, chords);
      const auto share =
          static_cast<float>(problem.source_views.size()) / static_cast<float>(views.count);
      send_back(chords, views, {.scale = share, .greatest = true}, curvature_.values);
      if (!go_on(0)) return false;
    }
    const Vec3 spacing = problem.grid.spacing;
    const double finest = std::min({spacing.x, spacing.y, spacing.z});
    const double rays = static_cast<double>(measured.size());
    const double chord_voxels = std::max(1.0, std::sqrt(squares / rays) / finest);
    most_momentum_ = std::max(0.5, 1 - 1.5 / std::sqrt(chord_voxels));
    const auto along = [&](double step) {
      return static_cast<float>(stiffness * std::sqrt(strength_) / chord_voxels *
                                std::pow(finest / step, 2));
    };
    step_ = {.shape = shape_of(problem.grid),
             .along_x = along(spacing.x),
             .along_y = along(spacing.y),
             .along_z = along(spacing.z),
             .per_edge = static_cast<float>(
                 1 / std::max(edge_noises * std::sqrt(strength_) * noise_, 1e-20))};
    return true;
  }

  void move_on() {
    const double next_pace = (1 + std::sqrt(1 + 4 * pace_ * pace_)) / 2;
    step_.momentum = static_cast<float>(std::min((pace_ - 1) / next_pace, most_momentum_));
    pace_ = next_pace;
    operators.descend(step_, ahead_.values, curvature_.values, gradient_.values, volume);
    std::swap(ahead_, gradient_);
  }

  std::int64_t slice_voxels() const { return problem.grid.size[0] * problem.grid.size[1]; }

  /// The RMS change since the last call, in a few of the wanted slices. The rest of the model
  /// settles slowly, and is thrown away.
  double watched_change() {
    const std::int64_t slices = std::ssize(watched_.values) / slice_voxels();
    double squares = 0;
    for (std::int64_t n = 0; n < slices; ++n) {
      const std::int64_t k =
          problem.wanted.first[2] + (2 * n + 1) * problem.wanted.size[2] / (2 * slices);
      const Values now = volume.subspan(k * slice_voxels(), slice_voxels()),
                   before = watched_.values.subspan(n * slice_voxels(), slice_voxels());
      operators.axpby(1, now, -1, before);
      squares += operators.dot(before, before);
      operators.axpby(1, now, 0, before);
    }
    return std::sqrt(squares / static_cast<double>(watched_.values.size()));
  }

  void judge() {
    const double change = watched_change();
    if (change <= settled_noises * noise_) settled_ = 1;
    // Subsets that disagree lead round in a circle, which larger ones make smaller.
    if (change > 0.9 * std::exchange(last_change_, change)) {
      subsets_together_ *= 2;
      pace_ = 1;
    }
  }

  NoiseLevel level_;
  double noise_, strength_;
  Buffer open_beam_, residuals_, ahead_, gradient_, curvature_, watched_;
  double most_momentum_ = 0;
  PenalisedStep step_;
  std::array<double, 4> numbers_{1, 1, 0, HUGE_VAL};
  double &pace_ = numbers_[0], &subsets_together_ = numbers_[1], &settled_ = numbers_[2],
         &last_change_ = numbers_[3];
};

Algorithm pwls(const Options& all) {
  return {.subset_views = [](int views) { return std::clamp(views / 10, 1, most_views_at_once); },
          .iterations = 40,
          .starts_from_fdk = true,
          .averages_columns = true,
          .needs_shadows = true,
          .volumes = 4,
          .slowness = 0.8,
          .start =
              [options = all.of<PwlsOptions>()](const Equations& equations) {
                return std::make_unique<Pwls>(equations, options);
              }};
}

}  // namespace

Method pwls_method() {
  return iterative_method(
      "pwls", pwls,
      in_group("method",
               {option(&PwlsOptions::strength, "strength", "PWLS smoothing",
                       "How much pwls smooths, as a multiple of the strength that it chooses from "
                       "the noise. Lower keeps more fine detail and more noise.",
                       {.minimum = 0.1, .maximum = 10})}));
}

}  // namespace feldspar
