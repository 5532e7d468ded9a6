#include "recon/analysis/part/analysis.h"

#include <algorithm>

#include "recon/analysis/part/comparing.h"
#include "recon/analysis/part/fitting.h"
#include "recon/analysis/part/material.h"
#include "recon/analysis/segmentation/morphology.h"
#include "recon/base/text.h"
#include "recon/io/volumes/volume_file.h"
#include "recon/io/volumes/volume_reader.h"
#include "recon/io/writers/volume_writer.h"

namespace feldspar {
namespace {

class Analyser {
 public:
  Analyser(Analysis& result, VolumeSource source, const Work& work)
      : result_(result),
        source_(std::move(source)),
        options_(result.options),
        segmentation_(*result.segmentation),
        crop_(segmentation_.crop()),
        work_(work) {}

  void run(const Nominal* nominal, VolumeSink* thickness_map) {
    result_.surface = measure_surface(segmentation_, work_);
    note_cut();
    add_features();
    add_thicknesses(thickness_map);
    fit();
    if (nominal != nullptr) compare(*nominal);
    show_material();
  }

  void fit() {
    add_fits(result_, [this]() -> const Surfels& { return surface(); }, work_);
    surface_.reset();
  }

 private:
  void say(Severity severity, const char* id, const std::string& message) {
    const Note note{severity, id, message};
    if (std::ranges::count(result_.notes, note) == 0) result_.notes.push_back(note);
  }

  void note_coarseness(const Surfels& surfels) {
    if (surfels.width_voxels() > 2) {
      say(Severity::warning, "coarse-surface",
          fmt::format("To stay within the memory, the surface was sampled only every {} voxels. "
                      "Fine details of it are less exact.",
                      surfels.width_voxels()));
    }
  }

  const Surfels& surface() {
    if (!surface_) note_coarseness(surface_.emplace(segmentation_, segmentation_.material, work_));
    return *surface_;
  }

  const Envelope& envelope() {
    if (envelope_) return *envelope_;
    envelope_ = envelope_of(segmentation_, options_.seal_mm, options_.connectivity, work_);
    say(Severity::info, "envelope",
        envelope_->is_region
            ? "The material reaches every side of the region, so each void that is not closed "
              "counts as an open pore, even a bore. Set --seal to count only those behind narrow "
              "openings."
            : fmt::format("Voids behind openings up to {:.3g} mm wide count as open pores.",
                          envelope_->seal_mm));
    return *envelope_;
  }

  /// The region with a margin, which shows how the pores and walls that it cuts go on.
  const Segmentation& surroundings() {
    if (surroundings_) return *surroundings_;
    AnalysisOptions wider = options_;
    const auto [low, high] = bounds_of(crop_.grid());
    const double margin = std::max(32.0, std::ranges::min(crop_.size()) / 4.0) * crop_.voxel_mm();
    wider.cylinder.reset();
    wider.box = {low.x - margin,  low.y - margin,  low.z - margin,
                 high.x + margin, high.y + margin, high.z + margin};
    if (!segmentation_.counts_voxels()) {
      wider.air = segmentation_.levels().air;
      wider.material = segmentation_.levels().material;
    }
    Notes told_already;
    return surroundings_.emplace(find_material(source_, wider, told_already, work_));
  }

  void note_cut_pores(const FeatureSearch& search) {
    const FeatureSet all = find_pores(surroundings(), search, work_);
    const Index3 own = crop_.box().first, wider = surroundings().crop().box().first;
    const Mask inner =
        without(eroded(*segmentation_.region(), 1, work_), faces_of(crop_.size(), work_), work_);
    std::vector<bool> is_cut(all.list.size());
    without(without(*segmentation_.region(), inner, work_), segmentation_.material, work_)
        .for_each_run([&](VoxelRun run, std::int64_t j, std::int64_t k) {
          for (std::int64_t i = run.first; i < run.end; ++i) {
            const std::int64_t piece = all.pieces->piece_at(
                {i + own[0] - wider[0], j + own[1] - wider[1], k + own[2] - wider[2]});
            if (piece >= 0) is_cut[all.place_in_list[piece]] = true;
          }
        });
    const auto largest = std::ranges::find(is_cut, true);
    if (largest == is_cut.end()) return;
    result_.largest_cut_pore = all.list[largest - is_cut.begin()];
    say(Severity::warning, "cut-pores",
        fmt::format("The region's border cuts {}, of up to {:.3g} mm across. Cut pores count for "
                    "the largest pore, but not for the list or the closed porosity.",
                    with_noun(std::ranges::count(is_cut, true), "pore"),
                    result_.largest_cut_pore->diameter_mm));
  }

  void note_cut() {
    if (options_.box || options_.cylinder) return;
    if (intersected(segmentation_.material, faces_of(crop_.size(), work_), work_).voxels() == 0)
      return;
    say(Severity::info, "cut-by-volume",
        "The material reaches the edge of the volume, so the figures are of the part that lies "
        "within.");
  }

  void add_features() {
    const FeatureSearch search{
        options_.connectivity,
        {options_.smallest_mm.value_or(0), options_.largest_mm.value_or(HUGE_VAL)}};
    std::vector<FeatureSet>& sets = result_.features;
    if (options_.pores) {
      sets.push_back(find_pores(segmentation_, search, work_));
      result_.porosity = porosity_of(segmentation_, result_.surface.volume_mm3, sets.back(),
                                     envelope(), static_cast<int>(options_.axis), work_);
      if (const Feature* grey = grey_pore(segmentation_, sets.back())) {
        say(Severity::warning, "grey-pore",
            fmt::format(
                "Pore {} is not empty, but about half as dense as the material. It may be a thin "
                "crack. If it is a lighter material, the count of pores and the porosity are too "
                "high: leave it out "
                "with a region, or set a lower --threshold.",
                grey->number));
      }
      if (segmentation_.region() != nullptr) note_cut_pores(search);
    }
    if (options_.inclusions && segmentation_.counts_voxels()) {
      say(Severity::warning, "no-inclusions",
          "Inclusions were not looked for, since a threshold or a segmented volume gives no level "
          "to compare with. Set --threshold "
          "to their value and list them as particles.");
    } else if (options_.inclusions) {
      sets.push_back(find_inclusions(segmentation_, search, work_));
    }
    add_depths_to(sets);
    if (options_.particles || options_.split) {
      sets.push_back(options_.labels.empty() || options_.split
                         ? find_particles(segmentation_, search, options_.split, work_)
                         : labelled_particles(segmentation_, search, work_));
    }
    for (const FeatureSet& set : sets) {
      result_.displays.push_back(
          {std::make_shared<Overlay>(overlay_of(set, crop_, work_)),
           set.list.empty() ? bounds_of(crop_.grid()).centre() : set.list.front().centre_mm});
    }
  }

  void add_depths_to(std::vector<FeatureSet>& sets) {
    if (std::ranges::all_of(sets, [](const FeatureSet& set) { return set.list.empty(); }) ||
        envelope().is_region)
      return;
    // A cavity that is too large to be a pore has a surface that counts.
    Mask solid = segmentation_.material;
    const Pieces voids = connected_pieces(envelope().closed, options_.connectivity, work_);
    const double most_voxels =
        pi / 6 * std::pow(options_.largest_mm.value_or(HUGE_VAL), 3) / crop_.voxel_mm3();
    solid = united(
        solid,
        voids.selected(
            [&](std::size_t piece) { return voids.extents[piece].voxels <= most_voxels; }, work_),
        work_);
    const Surfels outer(segmentation_, solid, work_);
    note_coarseness(outer);
    for (FeatureSet& set : sets) add_depths(set, outer, work_);
  }

  std::vector<Ball> balls_of(Phase phase, const Mask& solid) {
    if (phase == Phase::gaps || segmentation_.region() == nullptr) {
      std::vector<Ball> balls = largest_balls(surface(), phase, crop_, work_);
      std::erase_if(balls, [&](const Ball& ball) {
        const Box centre{nearest_index(index_of(crop_.grid(), *ball.centre)), {1, 1, 1}};
        return !solid.contains(centre.first) && !is_mixed(solid, grown(centre, 1));
      });
      return balls;
    }
    const Segmentation& wider = surroundings();
    const Surfels surfels(wider, wider.material, work_);
    note_coarseness(surfels);
    std::vector<Ball> balls = largest_balls(surfels, phase, wider.crop(), work_);
    std::erase_if(balls, [bounds = bounds_of(crop_.grid())](const Ball& ball) {
      return length(bounds.clamped(*ball.centre) - *ball.centre) > ball.radius;
    });
    return balls;
  }

  std::optional<Thickness> thickness(Phase phase, const std::shared_ptr<const Mask>& solid,
                                     const std::string& name, VolumeSink* map) {
    std::optional<Thickness> found =
        thickness_of(balls_of(phase, *solid), solid, crop_, name, map, work_);
    const std::string what = phase == Phase::material ? "wall" : "gap";
    if (!found) {
      say(Severity::warning, "no-thickness",
          fmt::format("No {} has two sides within the region, so none was measured.", what));
      return found;
    }
    if (found->unmeasured_share > 0.05) {
      say(Severity::warning, "partial-thickness",
          fmt::format(
              "{:.0f}% of the {}s' volume has no second side within the region, and is left out.",
              100 * found->unmeasured_share, what));
    }
    if (found->values.median < 3 * crop_.voxel_mm())
      say(Severity::warning, "thin",
          fmt::format("Most {}s are under 3 voxels thick, where blur makes the figures uncertain.",
                      what));
    result_.displays.push_back(
        {found->overlay, found->least_mm ? found->least_at : bounds_of(crop_.grid()).centre()});
    return found;
  }

  void add_thicknesses(VolumeSink* map) {
    if (options_.thickness)
      result_.thickness = thickness(
          Phase::material, {result_.segmentation, &segmentation_.material}, "Wall thickness", map);
    if (options_.separation)
      result_.separation =
          thickness(Phase::gaps,
                    std::make_shared<Mask>(without(envelope().mask, segmentation_.material, work_)),
                    "Separation", nullptr);
  }

  void compare(const Nominal& nominal) {
    add_deviation(
        result_, nominal, [this](const Surfels& surfels) { note_coarseness(surfels); }, work_);
    if (!result_.deviation) return;
    const Deviation& found = *result_.deviation;
    result_.displays.push_back({found.overlay, found.values.maximum > -found.values.minimum
                                                   ? found.maximum_at
                                                   : found.minimum_at});
  }

  void show_material() {
    Overlay overlay{.name = "Material", .colours = ColourMap::rainbow, .opacity = 0.4};
    cover(overlay, crop_.grid(), work_);
    const std::shared_ptr<const Mask> material(result_.segmentation, &segmentation_.material);
    paint_runs(*material, [](std::int64_t) { return 60; }, overlay, work_);
    overlay.refine = [material, grid = crop_.grid()](Vec3 place,
                                                     std::uint8_t level) -> std::uint8_t {
      return material->contains(nearest_index(index_of(grid, place))) ? level : 0;
    };
    result_.displays.push_back(
        {std::make_shared<Overlay>(std::move(overlay)), bounds_of(crop_.grid()).centre()});
  }

  Analysis& result_;
  VolumeSource source_;
  const AnalysisOptions& options_;
  const Segmentation& segmentation_;
  const Crop& crop_;
  const Work& work_;
  std::optional<Surfels> surface_;
  std::optional<Envelope> envelope_;
  std::optional<Segmentation> surroundings_;
};

}  // namespace

const FeatureSet* Analysis::found(FeatureKind kind) const {
  const auto set = std::ranges::find(features, kind, &FeatureSet::kind);
  return set == features.end() ? nullptr : &*set;
}

Analysis analyse(const VolumeSource& volume, const AnalysisOptions& options, const Work& work,
                 VolumeSink* thickness_map) {
  check_plan({options});
  Analysis result{.options = options,
                  .volume = options.voxel_scale == 1
                                ? volume
                                : volume.scaled(options.voxel_scale, 1, work.stop)};
  // A bad file is refused before the long work.
  std::optional<Nominal> nominal;
  if (!options.nominal.empty())
    nominal.emplace(nominal_mesh(options, result.notes, work), to_path(options.nominal),
                    result.notes);
  const VolumeSource source = result.volume.on_disk()
                                  ? VolumeSource(result.volume.file()->decoded_once(), 0)
                                  : result.volume;
  result.segmentation =
      std::make_shared<Segmentation>(find_material(source, options, result.notes, work));
  Analyser(result, source, work).run(nominal ? &*nominal : nullptr, thickness_map);
  return result;
}

bool differ_in_fits_alone(AnalysisOptions one, const AnalysisOptions& other) {
  one.fits = other.fits;
  one.ball_bar_mm = other.ball_bar_mm;
  return one == other;
}

Analysis refitted(Analysis analysis, const AnalysisOptions& options, const Work& work) {
  check_plan({options});
  analysis.options = options;
  analysis.fits.clear();
  analysis.relations.clear();
  analysis.calibration.reset();
  std::erase_if(analysis.notes, [](const Note& note) {
    return note.id == "no-fit" || note.id == "doubtful-fit" || note.id == "ball-bar";
  });
  Analyser(analysis, analysis.volume, work).fit();
  return analysis;
}

std::int64_t analysis_memory_bytes(const VolumeSource& volume,
                                   std::optional<std::int64_t> limit_bytes) {
  const std::int64_t held =
      volume.resident() ? std::ssize(volume.resident()->voxels()) * std::int64_t{sizeof(float)} : 0;
  return volume_memory_bytes(
      limit_bytes ? std::optional(std::max(*limit_bytes - held, *limit_bytes / 2)) : std::nullopt);
}

void write_labels(const Analysis& analysis, const fs::path& file, bool overwrite,
                  const Work& work) {
  const Grid& grid = analysis.volume.grid();
  const FeatureSet* set = analysis.features.empty() ? nullptr : &analysis.features.front();
  const Mask& mask = set != nullptr ? set->pieces->mask : analysis.segmentation->material;
  const auto [left, top, bottom] = analysis.segmentation->crop().box().first;
  const auto slice = [&](std::int64_t k) {
    std::vector<float> values(grid.size[0] * grid.size[1]);
    mask.for_each_run_in(
        {{0, 0, k - bottom}, {mask.size()[0], mask.size()[1], 1}},
        [&](std::int64_t first, std::int64_t end, std::int64_t j, std::int64_t, std::int64_t run) {
          std::fill_n(&values[(top + j) * grid.size[0] + left + first], end - first,
                      static_cast<float>(
                          set != nullptr ? set->of_piece(set->pieces->of_runs[run]).number : 1));
        });
    return values;
  };
  const bool fits_16_bits =
      set == nullptr ||
      std::ranges::all_of(set->list, [](const Feature& each) { return each.number <= 65'535; });
  OutputOptions output{.overwrite = overwrite, .given_no_unit = true};
  if (fits_16_bits)
    std::tie(output.type, output.range) = std::pair(SampleType::uint16, std::array{0.0, 65'535.0});
  write_slices(grid, slice, *open_volume_sink(file, output),
               {.memory_limit_bytes = work.memory_bytes}, work.stop);
}

}  // namespace feldspar
