#include "recon/analysis/features/finding.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "recon/analysis/segmentation/morphology.h"
#include "recon/analysis/segmentation/watershed.h"
#include "recon/base/statistics.h"

namespace feldspar {
namespace {

/// How far a smoothed value must lie from the material's to be no noise in a thousand million
/// voxels.
float least_contrast(const Segmentation& segmentation) {
  return static_cast<float>(std::max(0.3, 7.5 * segmentation.levels().smoothed_noise));
}

/// Pores so small that blur keeps them from the air's half of the values.
Mask faint_pores(const Segmentation& segmentation, const Mask& voids, const Work& work) {
  const float depth = least_contrast(segmentation);
  if (segmentation.counts_voxels() || depth >= 0.5F) return Mask(voids.size());
  const Mask sound = std::move(segmentation
                                   .classified("Looking for small pores", {{1 - depth, HUGE_VALF}},
                                               Segmentation::Reading::smoothed, work)
                                   .front());
  const Pieces dips = closed_voids(sound, Connectivity::corners, work);
  const std::vector<bool> known = dips.meeting(dilated(voids, 1, work));
  // A dip in what a step has filled is no longer a pore.
  const std::vector<bool> filled = dips.meeting(segmentation.filled);
  return dips.selected([&](std::size_t piece) { return !known[piece] && !filled[piece]; }, work);
}

/// The mask's voxels in each slice across an axis.
std::vector<double> slice_counts(const Mask& mask, int axis,
                                 const std::function<double(std::int64_t run)>& weight) {
  std::vector<double> counts(mask.size()[axis] + 1);
  std::int64_t number = 0;
  mask.for_each_run([&](VoxelRun run, std::int64_t j, std::int64_t k) {
    const double each = weight ? weight(number++) : 1;
    const std::int64_t first = axis == 0 ? run.first : axis == 1 ? j : k;
    const double amount = axis == 0 ? each : each * (run.end - run.first);
    counts[first] += amount;
    counts[axis == 0 ? run.end : first + 1] -= amount;
  });
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  return counts;
}

}  // namespace

FeatureSet find_pores(const Segmentation& segmentation, const FeatureSearch& search,
                      const Work& work) {
  const Mask voids = complement(segmentation.material, work);
  const Mask closed = closed_voids(segmentation.material, search.connectivity, work).mask;
  const Pieces pores = connected_pieces(
      united(closed, faint_pores(segmentation, voids, work), work), search.connectivity, work);
  return feature_set(
      FeatureKind::pore, pores,
      measure_features(segmentation, pores, FeatureKind::pore, without(voids, closed, work), work),
      search.diameters_mm, work);
}

const Feature* grey_pore(const Segmentation& segmentation, const FeatureSet& pores) {
  if (segmentation.counts_voxels()) return nullptr;
  const Grid& grid = segmentation.crop().grid();
  for (const Feature& pore : pores.list | std::views::take(10)) {
    const Vec3 at = in_steps(grid, pore.centre_mm - grid.origin);
    const Box box = clipped(
        {{std::llround(at.x) - 16, std::llround(at.y) - 16, std::llround(at.z) - 16}, {33, 33, 33}},
        {.size = grid.size});
    if (box.voxels() <= 0) continue;
    const Block fractions = segmentation.fractions(box);
    std::vector<float> inside;
    pores.pieces->mask.for_each_run_in(box, [&](std::int64_t first, std::int64_t end,
                                                std::int64_t j, std::int64_t k, std::int64_t) {
      if (&pores.of_piece(pores.pieces->piece_at({first, j, k})) == &pore)
        inside.insert(inside.end(), fractions.at(first, j, k),
                      fractions.at(first, j, k) + (end - first));
    });
    if (inside.size() >= 200 && quantile(inside, 0.25) > 0.3F) return &pore;
  }
  return nullptr;
}

FeatureSet find_inclusions(const Segmentation& segmentation, const FeatureSearch& search,
                           const Work& work) {
  const Mask dense = std::move(segmentation
                                   .classified("Looking for inclusions",
                                               {{1 + least_contrast(segmentation), HUGE_VALF}},
                                               Segmentation::Reading::smoothed, work)
                                   .front());
  const Pieces pieces =
      connected_pieces(intersected(dense, segmentation.material, work), search.connectivity, work);
  const Mask rival = dilated(complement(segmentation.material, work), 1, work);
  return feature_set(FeatureKind::inclusion, pieces,
                     measure_features(segmentation, pieces, FeatureKind::inclusion, rival, work),
                     search.diameters_mm, work);
}

FeatureSet find_particles(const Segmentation& segmentation, const FeatureSearch& search, bool split,
                          const Work& work) {
  Pieces pieces = connected_pieces(segmentation.material, search.connectivity, work);
  if (split) pieces = split_at_necks(pieces, segmentation.crop().grid().spacing, work);
  return feature_set(FeatureKind::particle, pieces,
                     measure_features(segmentation, pieces, FeatureKind::particle, {}, work),
                     search.diameters_mm, work);
}

FeatureSet labelled_particles(const Segmentation& segmentation, const FeatureSearch& search,
                              const Work& work) {
  const Crop& crop = segmentation.crop();
  const auto [columns, rows, slices] = crop.size();
  std::vector<std::vector<NumberedRun>> runs(slices);
  work.for_each("Reading the labels", slices, 8 * columns * rows, [&](std::int64_t slice) {
    const Block labels = crop.read({{0, 0, slice}, {columns, rows, 1}});
    segmentation.material.for_each_run_in(labels.box, [&](std::int64_t first, std::int64_t end,
                                                          std::int64_t j, std::int64_t k,
                                                          std::int64_t) {
      const float* row = labels.at(0, j, k);
      for (std::int64_t last = first + 1; first < end; first = last++) {
        while (last < end && row[last] == row[first]) ++last;
        runs[k].push_back({{first, last}, static_cast<std::uint32_t>(j), std::llround(row[first])});
      }
    });
  });
  std::vector<std::int64_t> numbers;
  const Pieces pieces = numbered_pieces(crop.size(), std::move(runs), numbers, work);
  std::vector<Feature> measured =
      measure_features(segmentation, pieces, FeatureKind::particle, {}, work);
  for (std::size_t piece = 0; piece < measured.size(); ++piece)
    measured[piece].number = numbers[piece];
  return feature_set(FeatureKind::particle, pieces, measured, search.diameters_mm, work);
}

void add_depths(FeatureSet& features, const Surfels& outer, const Work& work) {
  work.for_each("Measuring depths", std::ssize(features.list), 0, [&](std::int64_t n) {
    Feature& feature = features.list[n];
    const Surfel* nearest = outer.nearest(feature.centre_mm);
    if (nearest == nullptr) return;
    // The surface between the surfels is nearer by a little.
    const Vec3 way = *nearest->place - feature.centre_mm;
    feature.depth_mm = std::max(std::abs(dot(way, *nearest->normal)),
                                std::sqrt(std::max(0.0, dot(way, way) - nearest->area_mm2 / 2)));
  });
}

Porosity porosity_of(const Segmentation& segmentation, double material_mm3, const FeatureSet& pores,
                     const Envelope& envelope, int axis, const Work& work) {
  const Crop& crop = segmentation.crop();
  const Mask& material = segmentation.material;
  const Mask open = without(without(envelope.mask, material, work), envelope.closed, work);
  const double open_mm3 = open.voxels() * crop.voxel_mm3(),
               whole = material_mm3 + pores.volume_mm3 + open_mm3;
  const int own_axis = std::ranges::max(
      std::array{0, 1, 2}, {}, [&](int each) { return std::abs(crop.grid().axes[each][axis]); });
  Porosity result{.closed = pores.volume_mm3 / (material_mm3 + pores.volume_mm3),
                  .open = open_mm3 / whole,
                  .total = (pores.volume_mm3 + open_mm3) / whole,
                  .profile_axis = axis};

  const Pieces& pieces = *pores.pieces;
  const std::vector<double> of_material = slice_counts(material, own_axis, {}),
                            of_open = slice_counts(open, own_axis, {});
  const std::vector<double> of_closed = slice_counts(pieces.mask, own_axis, [&](std::int64_t run) {
    const std::uint32_t piece = pieces.of_runs[run];
    return pores.of_piece(piece).volume_mm3 / crop.voxel_mm3() / pieces.extents[piece].voxels;
  });
  Vec3 index = 0.5 * (as_vector(crop.size()) - Vec3{1, 1, 1});
  for (std::int64_t slice = 0; slice < crop.size()[own_axis]; ++slice) {
    const double voids = of_open[slice] + (of_closed[slice] > 1e-6 ? of_closed[slice] : 0);
    index[own_axis] = static_cast<double>(slice);
    if (of_material[slice] + voids > 0)
      result.profile.push_back({crop.position(index)[axis], voids / (of_material[slice] + voids)});
  }
  std::ranges::sort(result.profile, {}, &CurvePoint::x);
  return result;
}

}  // namespace feldspar
