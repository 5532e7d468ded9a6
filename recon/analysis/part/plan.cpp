#include "recon/analysis/part/plan.h"

#include <fmt/ranges.h>

#include <regex>

#include "recon/analysis/dimensions/fit.h"
#include "recon/analysis/part/figures.h"
#include "recon/analysis/segmentation/region.h"
#include "recon/base/text.h"
#include "recon/options/option_binding.h"

namespace feldspar {
namespace {

using Own = AnalysisOptions;
const OptionSpec some_mm{.unit = "mm", .minimum = 1e-9, .maximum = 1e6};
const OptionSpec place_mm{.unit = "mm", .minimum = -1e9, .maximum = 1e9};
const OptionSpec some_factor{.minimum = 1e-6, .maximum = 1e6};

OptionSpecs material_options() {
  return in_group(
      "material",
      {option(
           &Own::air, "air", "Air",
           "The grey value of the background around the material. Default: found in the volume."),
       option(&Own::material, "material", "Material",
              "The grey value of the material. The surface is placed halfway between the local "
              "values of material and air. Default: found in the volume."),
       option(&Own::threshold, "threshold", "Threshold",
              "Uses a fixed threshold: every voxel above this value is material. Volumes are then "
              "measured by counting voxels."),
       option(&Own::upper_threshold, "upper-threshold", "Up to",
              "Leaves out the voxels above this value."),
       option(&Own::labels, "labels", "Labels",
              "A label volume on the same grid. Voxels above 0 are material, and each number is "
              "one particle.",
              {.type = OptionType::path}),
       option(&Own::box, "box", "Box",
              "Analyses only what lies between two corners, X1,Y1,Z1,X2,Y2,Z2.", place_mm),
       option(&Own::cylinder, "cylinder", "Cylinder",
              "Analyses only the cylinder X,Y,Z,RADIUS,HEIGHT about that centre.", place_mm),
       option(&Own::axis, "along", "Along",
              "The axis of the cylinder region, and the direction along which porosity is plotted.",
              {.choices = {"x", "y", "z"}}),
       option(&Own::piece, "piece", "Piece",
              "Analyses only the connected piece of material at this place.", place_mm),
       option(&Own::steps, "steps", "Steps",
              "Cleans up the segmentation first, as in \"open 2, largest\". The steps are erode, "
              "dilate, open and close, each with a radius in voxels, and fill and largest."),
       option(&Own::connectivity, "connectivity", "Connected by",
              "Whether two voxels are connected when they share a corner, or only when they share "
              "a face.",
              {.choices = {"corners", "faces"}})});
}

OptionSpecs feature_options() {
  return in_group(
      "pores and walls",
      {option(&Own::pores, "pores", "Pores", "Lists the closed pores, and gives the porosity."),
       option(&Own::inclusions, "inclusions", "Inclusions",
              "Lists the inclusions, which are regions clearly denser than the material."),
       option(&Own::particles, "particles", "Particles",
              "Lists the separate pieces of the material."),
       option(&Own::split, "split", "Split touching ones",
              "Separates touching particles with a watershed."),
       option(&Own::smallest_mm, "smallest", "Smallest",
              "Leaves out pores, inclusions and particles below this diameter.", some_mm),
       option(&Own::largest_mm, "largest", "Largest",
              "Leaves out pores, inclusions and particles above this diameter, such as a cavity "
              "that is meant to be there.",
              some_mm),
       option(&Own::seal_mm, "seal", "Widest opening",
              "Voids behind openings up to this wide are open pores. Default: all voids if the "
              "material fills the region, and else 10 voxels.",
              some_mm),
       option(&Own::thickness, "thickness", "Wall thickness",
              "Measures wall thickness as the diameter of the largest sphere that fits into the "
              "material."),
       option(&Own::separation, "separation", "Separation",
              "Measures the width of pores and gaps with the largest sphere that fits, as for "
              "trabecular separation in bone.")});
}

OptionSpecs dimension_options() {
  return in_group(
      "dimensions",
      {option(&Own::fits, "fit", "Fits",
              "Fits a sphere, cylinder, circle or plane. Give a rough centre and radius in mm, as "
              "in sphere:0,5,2,1.5, or only a place on the surface. It may be repeated."),
       option(&Own::ball_bar_mm, "ball-bar", "Ball bar",
              "The true distance between the first two spheres, from which the true voxel size is "
              "worked out.",
              some_mm),
       option(&Own::voxel_scale, "voxel-scale", "Voxel scale",
              "Multiplies the volume's voxel size and origin by the factor from a ball bar.",
              some_factor),
       option(&Own::nominal, "nominal", "Nominal",
              "Compares the surface with this STL file, or with another volume.",
              {.type = OptionType::path}),
       option(&Own::nominal_scale, "nominal-scale", "Its unit",
              "The STL file's unit in mm, such as 25.4 for inches.", some_factor),
       option(&Own::align, "align", "Align by best fit",
              "Aligns the part with the nominal model by best fit. If this is off, they are "
              "compared in their present positions."),
       option(&Own::tolerance_mm, "tolerance", "Tolerance",
              "The largest deviation from the nominal model, inward or outward, that is in "
              "tolerance. Default: one voxel.",
              some_mm)});
}

void check_options(const AnalysisOptions& options) {
  const auto refuse_if = [](bool wrong, const char* problem, const char* remedy) {
    if (wrong) throw input_error(problem, remedy);
  };
  const bool levels = options.air || options.material,
             thresholds = options.threshold || options.upper_threshold;
  refuse_if(static_cast<int>(levels) + static_cast<int>(thresholds) +
                    static_cast<int>(!options.labels.empty()) >
                1,
            "The material is given in more than one way.",
            "Give either --air and --material, or --threshold, or --labels.");
  refuse_if(options.threshold && options.upper_threshold &&
                *options.upper_threshold <= *options.threshold,
            "The upper threshold is not above the threshold.", "Swap them.");
  refuse_if(options.smallest_mm && options.largest_mm && *options.largest_mm < *options.smallest_mm,
            "The largest diameter is below the smallest.", "Swap them.");
  refuse_if(options.box && options.cylinder, "The region is both a box and a cylinder.",
            "Give one of them.");
  refuse_if(options.cylinder && !((*options.cylinder)[3] > 0 && (*options.cylinder)[4] > 0),
            "The cylinder has no radius or no height.", "Give it as X,Y,Z,RADIUS,HEIGHT.");
  refuse_if(options.fits.size() > 100, "There are over 100 fits.",
            "Share them among several analyses.");
  parse_steps(options.steps);
  const auto spheres =
      std::ranges::count(options.fits, FitShape::sphere,
                         [](const std::string& text) { return parse_fit(text).shape; });
  refuse_if(options.ball_bar_mm && spheres < 2, "A ball bar needs two spheres.",
            "Add a --fit for each of its balls.");
}

}  // namespace

const OptionSpecs& analysis_options() {
  static const OptionSpecs all = [] {
    OptionSpecs specs = material_options();
    for (const OptionSpecs& more : {feature_options(), dimension_options()})
      specs.insert(specs.end(), more.begin(), more.end());
    return specs;
  }();
  return all;
}

void add_limits(const std::vector<std::string>& settings, std::optional<double> Limit::* end,
                AnalysisPlan& plan) {
  for (const std::string_view setting : settings) {
    const std::size_t equals = setting.find('=');
    const std::optional<double> value =
        equals == std::string::npos ? std::nullopt : parse_limit(setting.substr(equals + 1));
    if (!value)
      throw input_error(fmt::format("The limit \"{}\" is not understood.", setting),
                        "Write NAME=NUMBER, such as porosity=0.5% or largest_pore_mm=1.2.");
    std::string name = lower_case(trimmed(setting.substr(0, equals)));
    std::ranges::replace(name, '-', '_');
    if (*value != 0 && is_share(name) != trimmed(setting).ends_with('%') && is_figure_name(name))
      throw input_error(fmt::format("The limit \"{}\" {} a percent sign.", setting,
                                    is_share(name) ? "needs" : "must not have"),
                        "Write it as in porosity=0.5% or largest_pore_mm=1.2.");
    plan.limits[name].*end = value;
  }
}

void check_plan(const AnalysisPlan& plan) {
  check_options(plan.options);
  for (const auto& [name, limit] : plan.limits) {
    if (!is_figure_name(name)) {
      throw input_error(fmt::format("There is a limit for \"{}\", which is no figure.", name),
                        fmt::format("Choose from {}.", figure_names()));
    }
    if (limit.minimum && limit.maximum && *limit.minimum > *limit.maximum)
      throw input_error(fmt::format("The minimum of {} is above its maximum.", name), "Swap them.");
  }
}

std::optional<RegionShape> region_of(const AnalysisOptions& options) {
  if (options.box) {
    const auto [x1, y1, z1, x2, y2, z2] = *options.box;
    Bounds bounds = no_bounds;
    bounds.include({x1, y1, z1});
    bounds.include({x2, y2, z2});
    return RegionShape{bounds};
  }
  if (!options.cylinder) return std::nullopt;
  const auto [x, y, z, radius, height] = *options.cylinder;
  Vec3 half{radius, radius, radius};
  half[static_cast<int>(options.axis)] = height / 2;
  return RegionShape{{Vec3{x, y, z} - half, Vec3{x, y, z} + half}, static_cast<int>(options.axis)};
}

void remove_fit(AnalysisPlan& plan, int number) {
  plan.options.fits.erase(plan.options.fits.begin() + number - 1);
  static const std::regex numbered(R"(([a-z]+)_(\d+)(?:_(\d+))?_(mm|deg))");
  for (const auto& [name, limit] : std::exchange(plan.limits, {})) {
    std::smatch parts;
    if (!std::regex_match(name, parts, numbered)) {
      plan.limits[name] = limit;
      continue;
    }
    std::vector<int> fits{std::stoi(parts[2])};
    if (parts[3].matched) fits.push_back(std::stoi(parts[3]));
    if (std::ranges::count(fits, number) > 0) continue;
    for (int& fit : fits) fit -= fit > number ? 1 : 0;
    plan.limits[fmt::format("{}_{}_{}", parts.str(1), fmt::join(fits, "_"), parts.str(4))] = limit;
  }
}

std::vector<fs::path> input_files(const AnalysisPlan& plan) {
  return {to_path(plan.options.labels), to_path(plan.options.nominal)};
}

}  // namespace feldspar
