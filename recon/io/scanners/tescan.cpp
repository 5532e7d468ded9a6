// Tescan and FleX-ray (Acquila): two INI files and a summary, which repeat each other.
#include <algorithm>

#include "recon/base/size_limits.h"
#include "recon/base/text.h"
#include "recon/io/images/image_folder.h"
#include "recon/io/scanners/vendor_scan.h"

namespace feldspar {
namespace {

/// The one that is edited after the scan comes first.
constexpr std::array acquila_names{"data settings xre.txt", "acquisition settings xre.txt",
                                   "scan settings.txt"};

class AcquilaFiles {
 public:
  AcquilaFiles(const fs::path& file, Scan& scan) : path_(file), scan_(scan) {
    for (const std::string_view name : acquila_names) {
      const fs::path found = find_entry(folder_of(file), name);
      if (found.empty()) continue;
      files_.emplace_back(found, read_text(found), name.starts_with("scan") ? ':' : '=')
          .lenient(scan.notes);
    }
  }

  /// The first that any file has of these keys. All others must agree with it.
  std::optional<double> number(std::initializer_list<std::string_view> names) const {
    std::optional<double> used;
    std::string source;
    for (const KeyValues& keys : files_) {
      for (const std::string_view name : names) {
        const std::optional<double> value = keys.number(name);
        const std::string where =
            keys.path().filename() == path_.filename()
                ? std::string(name)
                : fmt::format("{} in {}", name, path_text(keys.path().filename()));
        cross_check(scan_, path_, {source, used}, {where, value}, 0.002);
        if (used) continue;
        used = value;
        source = where;
      }
    }
    return used;
  }

  double positive(std::initializer_list<std::string_view> names, double most = 1e9) const {
    const double value = number(names).value_or(0);
    if (value > 0 && value <= most) return value;
    throw bad_file(path_, fmt::format("has no possible value for {}", *names.begin()),
                   "Use the files as the scanner wrote them.");
  }

  std::string text(std::string_view name) const {
    const auto found = std::ranges::find_if(
        files_, [&](const KeyValues& keys) { return !keys.text(name).empty(); });
    return found == files_.end() ? "" : found->text(name);
  }

 private:
  fs::path path_;
  Scan& scan_;
  std::vector<KeyValues> files_;
};

DetectorGrid acquila_detector(const AcquilaFiles& files) {
  const double pitch_mm =
      files.positive({"CT-parameters IN/Pixel size", "Camera settings/Binned pixelsize (mm)",
                      "Binned pixel size"});
  std::array size{files.number({"Camera settings/Columns"}),
                  files.number({"Camera settings/Rows"})};
  const std::string region = files.text("Camera settings/ROI") + ';' + files.text("ROI (LTRB)");
  const std::vector<std::string_view> edges = split(region, ";,");
  const double binning =
      std::max(1.0, files.number({"Camera settings/Binning value", "Binning value"}).value_or(1));
  for (int axis = 0; axis < 2 && edges.size() >= 4; ++axis) {
    if (!size[axis])
      size[axis] =
          (parse_number(edges[axis + 2]).value_or(0) - parse_number(edges[axis]).value_or(0) + 1) /
          binning;
  }
  const auto side = [&](int axis) {
    return static_cast<int>(std::clamp<double>(size[axis].value_or(0), 0, max_detector_side));
  };
  return centred_detector(side(1) > 0 ? side(0) : 0, side(1), {pitch_mm, pitch_mm});
}

double acquila_step_deg(Scan& scan, const fs::path& file, const AcquilaFiles& files, int views) {
  const double range = files.number({"CT-parameters IN/Last angle", "Last angle"}).value_or(360) -
                       files.number({"CT-parameters IN/Start angle", "Start angle"}).value_or(0);
  // 1201 views are 1200 steps.
  const double steps = views % 10 == 1 && views > 1 ? views - 1 : views;
  const std::optional<double> a_turn = files.number({"Acquisition settings/projs_per_360"});
  if (!(a_turn > 0)) return range / steps;
  cross_check(scan, file, {"projs_per_360", a_turn},
              {"total projections over the angles' range", steps * 360 / std::abs(range)}, 0.02);
  return std::copysign(360 / *a_turn, range);
}

Scan read_tescan(const fs::path& file) {
  Scan scan{.format = "Tescan or FleX-ray"};
  const AcquilaFiles files(file, scan);
  if (const std::string mode = files.text("Acquisition settings/Vertical mode");
      !mode.empty() && lower_case(mode) != "cone beam")
    throw unsupported(file,
                      fmt::format("a helical, stacked or other scan (Vertical mode {})", mode));
  RtkView model{.in_plane_deg = files.number({"CT-parameters IN/Tilt"}).value_or(0),
                .source_to_axis_mm = files.positive({"CT-parameters IN/SOD", "SOD"}),
                .source_to_detector_mm = files.positive({"CT-parameters IN/SDD", "SDD"})};
  const double magnification = model.source_to_detector_mm / model.source_to_axis_mm;
  const DetectorGrid stated = acquila_detector(files);
  const double pitch_mm = stated.pixel_mm[0];
  const std::optional<double> voxel_mm = files.number({"CT-parameters IN/Voxel size"});
  cross_check(scan, file, {"Pixel size × SOD / SDD", pitch_mm / magnification},
              {"Voxel size", voxel_mm.value_or(files.number({"Voxel size"}).value_or(0) / 1000)},
              0.01);
  const auto views = static_cast<int>(
      std::ceil(files.positive({"Acquisition settings/total projections",
                                "Data set settings/number projections", "# projections"},
                               max_views)));
  const std::string prefix = files.text("Acquisition settings/File base name");
  const DetectorGrid detector = attach_images(scan, file,
                                              {.folder = folder_of(file),
                                               .prefix = prefix.empty() ? "scan_" : prefix,
                                               .views = views,
                                               .may_close = true,
                                               .detector = stated});
  if (detector.columns == 0)
    throw bad_file(file, "states no detector size, and has no images", "Put them beside it.");
  for (auto [name, images] : {std::pair{"io", &scan.flats}, {"di", &scan.darks}}) {
    Notes unreported;
    const std::vector<fs::path> found = find_numbered(folder_of(file), name, "TIFF", unreported);
    if (!found.empty()) *images = open_series(found).pixels;
  }

  // These count the stated pixels from the panel's edge.
  const auto from_middle_mm = [&](std::optional<double> place, int axis) {
    return place ? *place * pitch_mm -
                       (axis == 0 ? detector.columns : detector.rows) * detector.pixel_mm[axis] / 2
                 : 0;
  };
  const double ray_mm = from_middle_mm(files.number({"CT-parameters IN/HC", "HC"}), 0);
  model.source_x_mm =
      (ray_mm - from_middle_mm(files.number({"CT-parameters IN/COR", "COR"}), 0)) / magnification;
  model.projection_x_mm = model.source_x_mm - ray_mm;
  model.projection_y_mm = from_middle_mm(files.number({"CT-parameters IN/VC", "VC"}), 1);
  guess_signs(scan);
  if (model.in_plane_deg != 0) scan.facts.tilt_deg = as_guess(0.0);
  place_vendor_views(
      scan, file,
      at_angles(model, stepped_angles(views, 0, acquila_step_deg(scan, file, files, views))),
      detector, Top::first_row_from_source);
  scan.facts.input_kind = as_read(InputKind::counts);
  const auto span = [&](char axis) {
    const auto end = [&](const char* name) {
      return files.number({fmt::format("CT-parameters IN/{}_{}", axis, name)});
    };
    return end("end") ? std::optional(*end("end") - end("start").value_or(0) + 1) : std::nullopt;
  };
  state_vendor_grid(scan, {span('x'), span('y'), span('z')}, {voxel_mm, voxel_mm, voxel_mm});
  return scan;
}

bool is_acquila_file(const fs::path& file) {
  const std::string name = lower_name(file);
  return std::ranges::count(acquila_names, name) > 0 &&
         (name != acquila_names.back() ||
          !KeyValues(file, read_text(file), ':').text("SOD").empty());
}

}  // namespace

ScannerFormat tescan_format() { return {is_acquila_file, read_tescan, first_alone}; }

}  // namespace feldspar
