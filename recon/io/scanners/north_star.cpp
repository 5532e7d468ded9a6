// North Star Imaging: <name>.nsipro. It looks like XML, but only its sections are closed.
#include <algorithm>
#include <set>

#include "recon/base/size_limits.h"
#include "recon/base/text.h"
#include "recon/io/scanners/vendor_scan.h"

namespace feldspar {
namespace {

/// Each key stands under its innermost section.
KeyValues nsi_keys(const fs::path& file) {
  const std::string text = read_text(file);
  std::vector<std::string_view> lines = split(text, "\r\n");
  std::set<std::string_view> sections;
  for (std::string_view& line : lines) {
    line = trimmed(line);
    if (line.starts_with("</")) sections.insert(line.substr(2));
  }
  std::vector<std::string_view> open{""};
  std::string plain;
  for (const std::string_view line : lines) {
    const std::size_t end = line.find('>');
    if (!line.starts_with('<') || end == line.npos) continue;
    if (line.starts_with("</")) {
      if (open.size() > 1) open.pop_back();
    } else if (sections.contains(line.substr(1))) {
      open.push_back(line.substr(1, std::min<std::size_t>(end - 1, 100)));
    } else {
      plain +=
          fmt::format("[{}]\n{}={}\n", open.back(), line.substr(1, end - 1), line.substr(end + 1));
    }
  }
  return {file, plain};
}

Vec3 nsi_vector(const KeyValues& keys, std::string_view name) {
  const std::vector<double> values = keys.numbers(name);
  if (values.size() == 3) return {values[0], values[1], values[2]};
  throw bad_file(keys.path(), fmt::format("has no three numbers for {}", name),
                 "Use the file as the scanner wrote it.");
}

/// The first view of the images once they are flipped and turned, with the source toward -y.
View calibrated_view(const KeyValues& keys, const DetectorGrid& upright) {
  const Vec3 centre =
      keys.text("Result/center").empty() ? Vec3{} : nsi_vector(keys, "Result/center");
  const Vec3 source = nsi_vector(keys, "Result/source") - centre;
  const Vec3 across = normalised(nsi_vector(keys, "Result/horizontal"));
  const Vec3 down = cross(normalised(nsi_vector(keys, "Result/normal")), across);
  const Vec3 axis = normalised(nsi_vector(keys, "Result/axis"));
  const Vec3 z = dot(axis, down) > 0 ? -axis : axis, y = normalised(dot(source, z) * z - source);
  const auto placed = [&](Vec3 vector) {
    return Vec3{dot(vector, cross(y, z)), dot(vector, y), dot(vector, z)};
  };
  const Vec3 column = upright.pixel_mm[0] * across, row = upright.pixel_mm[1] * down;
  const Vec3 middle = nsi_vector(keys, "Result/reference") - centre +
                      (upright.columns - 1) / 2.0 * column + (upright.rows - 1) / 2.0 * row;
  return {placed(source), placed(middle), placed(column), placed(row)};
}

View stored_nsi_view(Scan& scan, const KeyValues& keys, DetectorGrid detector) {
  const double rotate_deg = keys.number("Correction/rotate").value_or(0);
  if (std::fmod(rotate_deg, 90) != 0 || std::abs(rotate_deg) > 360)
    throw unsupported(keys.path(), fmt::format("images that are turned by {}°", rotate_deg));
  const int quarters = (static_cast<int>(rotate_deg / 90) + 4) % 4;
  if (quarters % 2 == 1) {
    std::swap(detector.columns, detector.rows);
    std::swap(detector.pixel_mm[0], detector.pixel_mm[1]);
  }
  const double mm = keys.lower_text("Setup/units") == "[in]" ? 25.4 : 1;
  View view;
  if (keys.text("Result/source").empty()) {
    warn(scan, "not-calibrated",
         "The project holds no calibrated geometry, so its nominal distances are used.");
    const double near_mm = mm * keys.positive("Setup/source to table distance");
    view = {{0, -near_mm, 0},
            {0, mm * keys.positive("Setup/source to detector distance") - near_mm, 0},
            {detector.pixel_mm[0], 0, 0},
            {0, 0, -detector.pixel_mm[1]}};
  } else {
    view = calibrated_view(keys, detector);
    const auto nominal = [&](const char* name) {
      return Stated{name, mm * keys.number(std::string("Setup/") + name).value_or(0)};
    };
    cross_check(scan, keys.path(), {"the calibration", -view.source.y},
                nominal("source to table distance"), 0.03);
    cross_check(scan, keys.path(), {"the calibration", view.detector_centre.y - view.source.y},
                nominal("source to detector distance"), 0.03);
  }
  // The stored images are flipped, and then turned clockwise. This undoes both.
  for (int quarter = 0; quarter < quarters; ++quarter)
    view.row_step = -std::exchange(view.column_step, view.row_step);
  if (keys.lower_text("Correction/flipH") == "true") view.column_step = -view.column_step;
  if (keys.lower_text("Correction/flipV") == "true") view.row_step = -view.row_step;
  return view;
}

DetectorGrid attach_radiographs(Scan& scan, const KeyValues& keys, int views) {
  const fs::path& file = keys.path();
  std::vector<double> pitch_mm = keys.numbers("Object Radiograph/pitch");
  if (pitch_mm.empty()) pitch_mm = {keys.positive("Detector/pixel width microns") / 1000};
  cross_check(scan, file, {"pitch, in µm,", 1000 * pitch_mm.front()},
              {"pixel width microns", keys.number("Detector/pixel width microns")}, 0.01);
  const std::string pattern = keys.text("Object Radiograph/file");
  const std::size_t name = pattern.find_last_of("\\/") + 1;
  const DetectorGrid detector = attach_images(
      scan, file,
      {.folder = stated_folder(file, pattern.substr(0, name)),
       .prefix = pattern.substr(name, pattern.find('*', name) - name),
       .views = views,
       .may_close = true,
       .detector = centred_detector(keys.count("Detector/width pixels", max_detector_side),
                                    keys.count("Detector/height pixels", max_detector_side),
                                    {pitch_mm.front(), pitch_mm.back()})});
  for (auto [image, images] : {std::pair{"gain0.tif", &scan.flats}, {"offset.tif", &scan.darks}}) {
    if (const fs::path found = find_entry(stated_folder(file, "Corrections"), image);
        !found.empty())
      *images = open_image(found).pixels;
  }
  return detector;
}

Scan read_north_star(const fs::path& file) {
  Scan scan{.format = "North Star Imaging"};
  const KeyValues keys = nsi_keys(file).lenient(scan.notes);
  const std::string kind = keys.lower_text("CT Project Configuration/Scan Type");
  if (!kind.empty() && kind != "step" && kind != "continuous")
    throw unsupported(file, fmt::format("a helical or other special scan ({})", kind));
  const int views = keys.count("Object Radiograph/number", max_views);
  const double step_deg = keys.required_number("Object Radiograph/angleStep");
  cross_check(scan, file, {"number × angleStep", views * std::abs(step_deg)},
              {"Rotation range", keys.number("CT Project Configuration/Rotation range")}, 0.02);
  const DetectorGrid detector = attach_radiographs(scan, keys, views);
  const View first = stored_nsi_view(scan, keys, detector);
  Geometry geometry{.columns = detector.columns, .rows = detector.rows};
  for (const double angle_deg : stepped_angles(
           views, 0, keys.lower_text("Processed/clockwise") == "true" ? step_deg : -step_deg)) {
    const auto turn = [&](Vec3 vector) { return rotated(vector, {0, 0, 1}, radians(angle_deg)); };
    geometry.views.push_back({turn(first.source), turn(first.detector_centre),
                              turn(first.column_step), turn(first.row_step)});
  }
  guess_signs(scan);
  place_vendor_geometry(scan, file, std::move(geometry));
  scan.facts.input_kind = as_read(InputKind::counts);
  // Its second axis is the upright one.
  const auto part = [&](const char* name, std::size_t index) {
    const std::string value = keys.text(name);
    const std::vector<std::string_view> words = split(value, " ");
    return index < words.size() ? parse_number(words[index]) : std::nullopt;
  };
  const double voxel_mm = (part("Volume/max", 0).value_or(0) - part("Volume/min", 0).value_or(0)) /
                          part("Volume/resolution", 0).value_or(1);
  state_vendor_grid(
      scan,
      {part("Volume/resolution", 0), part("Volume/resolution", 2), part("Volume/resolution", 1)},
      {voxel_mm, voxel_mm, voxel_mm}, true);
  return scan;
}

}  // namespace

ScannerFormat north_star_format() {
  return {[](const fs::path& file) { return lower_extension(file) == ".nsipro"; }, read_north_star};
}

}  // namespace feldspar
