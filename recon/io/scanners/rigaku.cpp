// Rigaku (RmCT4): Recon.prm, with the angles in Angle.prm and the stored size in a .RIF file.
#include <algorithm>

#include "recon/base/size_limits.h"
#include "recon/io/scanners/vendor_scan.h"
#include "recon/io/text/text_table.h"

namespace feldspar {
namespace {

std::vector<double> rigaku_angles(Scan& scan, const KeyValues& keys, int views) {
  const double range_deg = keys.number("ANGLE_RANGE").value_or(360);
  // ROT is 1 where the object turns clockwise.
  const double sign = keys.number("ROT").value_or(1) < 0 ? -1 : 1;
  const fs::path file = find_entry(folder_of(keys.path()), "Angle.prm");
  std::vector<double> even = stepped_angles(views, 0, sign * range_deg / views);
  if (file.empty() || keys.number("ANGLE_FILE_TYPE") == 0) return even;
  const TextTable table(file);
  std::vector<double> angles = table.column(table.number_columns().back());
  if (std::ssize(angles) != views) {
    warn(scan, "angle-table",
         fmt::format("Angle.prm has {} angles for {} views, so even steps are used instead.",
                     angles.size(), views));
    return even;
  }
  // The scanner writes radians, but a table that spans most of the range as it stands has degrees.
  const bool in_degrees = std::abs(angles.back() - angles.front()) > range_deg / 8;
  for (double& angle : angles) angle = sign * (in_degrees ? angle : degrees(angle));
  cross_check(scan, keys.path(),
              {"Angle.prm", std::abs(arc_deg({.angles_deg = as_read(angles)}).value_or(0))},
              {"ANGLE_RANGE", range_deg}, 0.03);
  return angles;
}

/// Returns whether the images are stored with their rows along the axis.
bool check_rif(Scan& scan, const KeyValues& keys) {
  for (const fs::path& file : files_in(folder_of(keys.path()))) {
    if (lower_extension(file) != ".rif") continue;
    const KeyValues rif = KeyValues(file).lenient(scan.notes);
    cross_check(scan, keys.path(), {"DET_PU, in µm,", 1000 * keys.positive("DET_PU")},
                {"PixelSizeX of its .RIF file", rif.number("Condition/PixelSizeX")}, 0.01);
    cross_check(scan, keys.path(), {"PROJECTION", keys.number("PROJECTION")},
                {"SaveFrames of its .RIF file", rif.number("Projection/SaveFrames")}, 0);
    return rif.number("Projection/Width") == keys.number("DET_NV") &&
           keys.number("DET_NU") != keys.number("DET_NV");
  }
  return false;
}

Scan read_rigaku(const fs::path& file) {
  Scan scan{.format = "Rigaku"};
  const KeyValues keys = KeyValues(file, without_remarks(read_text(file))).lenient(scan.notes);
  const int views = keys.count("PROJECTION", max_views);
  const DetectorGrid upright = centred_detector(keys.count("DET_NU", max_detector_side),
                                                keys.count("DET_NV", max_detector_side),
                                                {keys.positive("DET_PU"), keys.positive("DET_PV")});
  const DetectorGrid lying =
      centred_detector(upright.rows, upright.columns, {upright.pixel_mm[1], upright.pixel_mm[0]});
  const bool lies = check_rif(scan, keys);
  DetectorGrid detector = attach_images(scan, file,
                                        {.folder = folder_of(file),
                                         .views = views,
                                         .detector = lies ? lying : upright,
                                         .raw = RawLayout{}});
  if (!scan.projections) {
    detector = upright;
  } else if (lies) {
    detector.axes = {0, 1, -1, 0};
    detector.origin_mm = {-detector.origin_mm[1], detector.origin_mm[0]};
  }
  // SID is the distance to the detector.
  const RtkView model{.source_to_axis_mm = keys.positive("MM_SOD"),
                      .source_to_detector_mm = keys.positive("MM_SID"),
                      .projection_x_mm = -keys.number("DET_CU").value_or(0),
                      .projection_y_mm = -keys.number("DET_CV").value_or(0)};
  guess_signs(scan);
  if (model.projection_y_mm != 0) scan.facts.central_row_px = as_guess(0.0);
  place_vendor_views(
      scan, file, at_angles(model, rigaku_angles(scan, keys, views)), detector,
      keys.number("PROJECTION_MIRROR") == 1 ? Top::first_row : Top::first_row_from_source);
  scan.facts.input_kind =
      as_read(keys.number("PREP_LOG") == 0 ? InputKind::line_integrals : InputKind::counts);
  report_unknown(scan, keys, {"SAG_FILE_TYPE", "ANGLE_IGNORE_COUNT"});
  state_vendor_grid(
      scan, {keys.number("REC_NX"), keys.number("REC_NY"), keys.number("REC_NZ")},
      {keys.number("REC_PX"), keys.number("REC_PY"), keys.number("REC_PZ")},
      std::ranges::any_of(std::array{"REC_CX", "REC_CY", "REC_CZ"},
                          [&](const char* key) { return keys.number(key).value_or(0) != 0; }));
  return scan;
}

/// The others are the presets that it was made from.
std::vector<fs::path> distinct_rigaku_scans(std::vector<fs::path> files) {
  return one_for_each(std::move(files), [](const fs::path&) { return ""; });
}

}  // namespace

ScannerFormat rigaku_format() {
  return {[](const fs::path& file) { return mentions(file, ".prm", "MM_SOD"); }, read_rigaku,
          distinct_rigaku_scans};
}

}  // namespace feldspar
