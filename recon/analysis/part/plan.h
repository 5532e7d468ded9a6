#pragma once

#include <map>

#include "recon/analysis/quality/metrics.h"
#include "recon/analysis/segmentation/region.h"
#include "recon/base/os/file.h"
#include "recon/options/option_spec.h"

namespace feldspar {

enum class FrameAxis { x, y, z };

/// analysis_options() says what each means.
struct AnalysisOptions {
  std::optional<double> air, material, threshold, upper_threshold;
  std::string labels;
  std::optional<std::array<double, 6>> box;
  std::optional<std::array<double, 5>> cylinder;
  FrameAxis axis = FrameAxis::z;
  std::optional<std::array<double, 3>> piece;
  std::string steps;
  Connectivity connectivity = Connectivity::corners;

  bool pores = false, inclusions = false, particles = false, split = false;
  std::optional<double> smallest_mm, largest_mm, seal_mm;
  bool thickness = false, separation = false;

  std::vector<std::string> fits;
  std::optional<double> ball_bar_mm;
  double voxel_scale = 1;

  std::string nominal;
  double nominal_scale = 1;
  bool align = true;
  std::optional<double> tolerance_mm;

  bool operator==(const AnalysisOptions&) const = default;
};

/// The flags of `feldspar analyse`, and the keys of a template.
const OptionSpecs& analysis_options();

/// What to analyse, and what a part must meet.
struct AnalysisPlan {
  AnalysisOptions options;
  std::map<std::string, Limit> limits;  ///< By the names of figures.

  bool operator==(const AnalysisPlan&) const = default;
};

/// From settings such as "porosity=0.5%".
void add_limits(const std::vector<std::string>& settings, std::optional<double> Limit::* end,
                AnalysisPlan& plan);
/// Throws if options contradict each other, or a limit names no figure.
void check_plan(const AnalysisPlan& plan);
/// Empty for the whole volume.
std::optional<RegionShape> region_of(const AnalysisOptions& options);
/// With its limits. Those of later fits follow their new numbers, which start at 1.
void remove_fit(AnalysisPlan& plan, int number);
/// The files that it reads.
std::vector<fs::path> input_files(const AnalysisPlan& plan);

/// As TOML. Paths are relative to `folder` where that is given.
std::string template_text(const AnalysisPlan& plan, const fs::path& folder = {});
/// `file` is for messages and for relative paths. Unlike load_template(), it does not check_plan().
AnalysisPlan parse_template(const std::string& text, const fs::path& file);

AnalysisPlan load_template(const fs::path& file);
void save_template(const fs::path& file, const AnalysisPlan& plan);

}  // namespace feldspar
