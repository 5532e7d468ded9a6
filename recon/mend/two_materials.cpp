#include <fmt/format.h>

#include <Eigen/Dense>

#include "recon/align/evening.h"
#include "recon/base/error.h"
#include "recon/base/statistics.h"
#include "recon/mend/patches.h"

namespace feldspar {
namespace {

/// The powers of the line integral p and of the dense path l in each term. The first three are the
/// polynomial's.
constexpr std::array<std::array<int, 2>, 7> hardening_terms{
    {{1, 0}, {2, 0}, {3, 0}, {1, 1}, {0, 2}, {2, 1}, {1, 2}}};
constexpr int pure_terms = 3, all_terms = hardening_terms.size();

float term_of(int term, float integral, float path) {
  float product = 1;
  for (int power = 0; power < hardening_terms[term][0]; ++power) product *= integral;
  for (int power = 0; power < hardening_terms[term][1]; ++power) product *= path;
  return product;
}

Views dense_paths(const SmallScan& scan, const Volume& volume, float threshold) {
  return scan.projected(mapped(volume, [threshold](float value, Vec3) {
    return threshold * std::clamp(0.5F + 1.5F * (value / threshold - 1), 0.0F, 1.0F);
  }));
}

/// The pixels well inside what lies between two values.
std::vector<std::size_t> well_inside(Image slice, float low, float high) {
  for (float& value : slice.pixels) value = value > low && value <= high ? 1 : 0;
  slice = smoothed(slice, 1.2);
  std::vector<std::size_t> pixels;
  for (int row = 0; row < slice.rows; ++row) {
    for (int column = 0; column < slice.columns; ++column) {
      if (slice.at(column, row) > 0.99F &&
          std::hypot(column - slice.columns / 2, row - slice.rows / 2) < 0.46 * slice.columns)
        pixels.push_back(static_cast<std::size_t>(row) * slice.columns + column);
    }
  }
  return pixels;
}

/// Of those near the middle, where the cone does least harm.
std::int64_t slice_with_most_above(const Volume& volume, float threshold) {
  const std::int64_t slices = volume.grid().size[2];
  std::pair<double, std::int64_t> best{-1, slices / 2};
  for (std::int64_t k = slices * 3 / 8; k <= slices * 5 / 8; ++k) {
    const auto area = std::ranges::count_if(slice_of(volume, k).pixels,
                                            [&](float value) { return value > threshold; });
    best = std::max(best, {area * (1 - std::abs(k - (slices - 1) / 2.0) / slices), k});
  }
  return best.second;
}

}  // namespace

std::optional<TwoMaterials> fit_two_materials(const SmallScan& scan) {
  const Volume volume = scan.whole_volume(scan.views());
  const float light = main_value(volume.voxels());
  const std::int64_t k = slice_with_most_above(volume, 1.6F * light);
  const Image plain = smoothed(slice_of(volume, k), 0.8);
  std::vector<float> dense_values;
  for (const std::size_t at : well_inside(plain, 1.6F * light, HUGE_VALF))
    dense_values.push_back(plain.pixels[at]);
  if (dense_values.size() < 20) return std::nullopt;
  const float threshold =
      std::stof(fmt::format("{:.4g}", (light + quantile(dense_values, 0.5)) / 2));
  const std::array classes{well_inside(plain, -HUGE_VALF, 0.3F * light),
                           well_inside(plain, 0.3F * light, std::min(threshold, 1.6F * light)),
                           well_inside(plain, threshold, HUGE_VALF)};
  if (classes[1].size() < 200 || classes[2].empty()) return std::nullopt;

  // Air is to be 0 and the light material 1. The dense one keeps its measured ratio to that: left
  // free, it would shrink, since its unevenness shrinks with it.
  const double ratio = quantile(dense_values, 0.5) / light;
  const std::array targets{0.0, 1.0, ratio}, weights{1.0, 1.0, 1 / ratio};
  const Views paths = dense_paths(scan, volume, threshold);
  const auto count =
      static_cast<Eigen::Index>(classes[0].size() + classes[1].size() + classes[2].size());
  Eigen::MatrixXd terms = Eigen::MatrixXd::Zero(count, all_terms);
  Eigen::VectorXd wanted = Eigen::VectorXd::Zero(count);
  for (int term = 0; term < all_terms; ++term) {
    const Image slice = smoothed(
        scan.slice(
            combined(scan.views(), paths, [term](float p, float l) { return term_of(term, p, l); }),
            k),
        0.8);
    for (Eigen::Index row = 0, kind = 0; kind < 3; ++kind) {
      for (const std::size_t at : classes[kind]) {
        terms(row, term) = weights[kind] * slice.pixels[at];
        wanted[row++] = weights[kind] * targets[kind];
      }
    }
  }
  const auto misfit_with = [&](const std::vector<int>& used, Eigen::VectorXd& mix) {
    const Eigen::MatrixXd some = terms(Eigen::placeholders::all, used);
    mix = some.colPivHouseholderQr().solve(wanted);
    return (some * mix - wanted).norm() / std::sqrt(static_cast<double>(classes[1].size()));
  };
  Eigen::VectorXd mix;
  const double before = misfit_with({0}, mix), after = misfit_with({0, 1, 2, 3, 4, 5, 6}, mix);
  if (!(after < 0.7 * before) || before < 0.01 || !(mix[0] * light > 1 / most_gain) ||
      mix[0] * light > 1.02)
    return std::nullopt;
  TwoMaterials fit{{0}, {std::stod(fmt::format("{:.4g}", threshold))}, 1 / (mix[0] * light)};
  for (int term = 0; term < all_terms; ++term)
    (term < pure_terms ? fit.polynomial : fit.dense_hardening)
        .push_back(std::round(mix[term] / mix[0] * 1e7) / 1e7);
  return fit;
}

Patch dense_patch(const SmallScan& scan, const std::vector<double>& dense_hardening) {
  if (dense_hardening.size() != 1 + all_terms - pure_terms || !(dense_hardening[0] > 0)) {
    throw input_error("--dense-hardening takes a level above 0 and four factors.",
                      "Leave it out, and give --beam-hardening auto.");
  }
  const Views paths =
      dense_paths(scan, scan.whole_volume(scan.views()), static_cast<float>(dense_hardening[0]));
  return {std::make_shared<Views>(combined(scan.views(), paths,
                                           [&](float p, float l) {
                                             double sum = 0;
                                             for (int term = pure_terms; term < all_terms; ++term)
                                               sum += dense_hardening[1 + term - pure_terms] *
                                                      term_of(term, p, l);
                                             return static_cast<float>(sum);
                                           })),
          scan.block()};
}

}  // namespace feldspar
