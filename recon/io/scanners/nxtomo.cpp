// NeXus NXtomo, in HDF5: frames of every kind in one stack, told apart by their image key.
#include <algorithm>
#include <map>

#include "recon/base/text.h"
#include "recon/io/scanners/hdf5_file.h"
#include "recon/io/scanners/vendor_scan.h"
#include "recon/io/text/length_units.h"

namespace feldspar {
namespace {

using Units = std::optional<double> (*)(std::string_view);

std::optional<double> degrees_per(std::string_view unit) {
  if (unit.empty() || unit == "deg" || unit == "degree") return 1;
  return unit == "rad" || unit == "radian" ? std::optional(degrees(1)) : std::nullopt;
}

std::vector<std::string> entries_of(const Hdf5File& file) {
  std::vector<std::string> entries;
  const auto take = [&](const std::string& group) {
    const bool found = lower_case(trimmed(file.text(group + "/definition"))) == "nxtomo";
    if (found) entries.push_back(group);
    return found;
  };
  for (const std::string& group : file.members("")) {
    if (!take(group)) std::ranges::for_each(file.members(group), take);
  }
  return entries;
}

struct Entry {
  fs::path path;
  Hdf5File file;
  std::string group;

  std::vector<double> plain(const std::string& name) const {
    return file.numbers(group + '/' + name);
  }

  std::vector<double> measured(const std::string& name, Units units) const {
    std::vector<double> values = plain(name);
    if (std::ranges::all_of(values, [](double value) { return value == 0; })) return values;
    std::string unit = lower_case(trimmed(file.attribute(group + '/' + name, "units")));
    if (unit.ends_with('s')) unit.pop_back();
    if (!units(unit)) {
      throw bad_file(path, fmt::format("states {} in the unknown unit \"{}\"", name, unit),
                     "Give that dataset a `units` attribute, such as mm or degree.");
    }
    for (double& value : values) value *= *units(unit);
    return values;
  }

  /// Its magnitude; 0 if it is absent, or in no known unit.
  double length_mm(const std::string& name, Scan& scan) const {
    std::vector<double> values;
    try {
      values = measured(name, millimetres_per);
    } catch (const Error& error) {
      warn(scan, "odd-value", fmt::format("{} It was ignored.", error.what()));
    }
    return values.empty() || !std::isfinite(values[0]) ? 0 : std::abs(values[0]);
  }
};

/// The monitor counts the beam during each frame.
void level_by_monitor(Scan& scan, const Entry& entry, const std::vector<int>& views,
                      const std::vector<int>& flats, int frames) {
  const std::vector<double> monitor = entry.plain("control/data");
  std::vector<double> lit;
  for (const std::vector<int>* some : {&views, &flats}) {
    for (const int frame : *some) lit.push_back(std::ssize(monitor) == frames ? monitor[frame] : 0);
  }
  if (!std::ranges::all_of(lit, [](double count) { return std::isnormal(count) && count > 0; }))
    return;
  const auto [least, most] = std::ranges::minmax(lit);
  if (most < 1.001 * least) return;
  const StackLayout layout = scan.projections->layout();
  const auto dark =
      std::make_shared<std::vector<float>>(static_cast<std::size_t>(layout.columns) * layout.rows);
  const int darks = scan.darks ? scan.darks->layout().views : 0;
  for (int index = 0; index < darks; ++index) {
    std::ranges::transform(
        *dark, read_image(*scan.darks, index).pixels, dark->begin(),
        [&](float sum, float pixel) { return sum + pixel / static_cast<float>(darks); });
  }
  const auto levelled = [&](const SourcePointer& images, std::size_t first) {
    return edited(images, [=](int view, RowRange rows, std::span<float> pixels) {
      const auto gain = static_cast<float>(lit.front() / lit[first + view]);
      const float* below = &(*dark)[static_cast<std::size_t>(rows.first) * layout.columns];
      for (std::size_t at = 0; at < pixels.size(); ++at)
        pixels[at] = below[at] + gain * (pixels[at] - below[at]);
    });
  };
  scan.projections = levelled(scan.projections, 0);
  if (scan.flats) scan.flats = levelled(scan.flats, views.size());
  scan.facts.input_kind = as_read(InputKind::counts);
  scan.notes.push_back(
      {Severity::info, "monitor",
       fmt::format("Each frame is levelled by the beam monitor, which varies by {:.1f}%.",
                   100 * (1 - least / most))});
}

/// Gives the scan its images, and returns which frames are its views.
std::vector<int> sort_frames(Scan& scan, const Entry& entry, const SourcePointer& frames) {
  // ESRF's second list also tells alignment frames from views.
  std::vector<double> keys = entry.plain("instrument/detector/image_key_control");
  if (keys.empty()) keys = entry.plain("instrument/detector/image_key");
  const auto with_key = [&](double key) {
    std::vector<int> chosen;
    for (int frame = 0; frame < std::ssize(keys); ++frame) {
      if (keys[frame] == key) chosen.push_back(frame);
    }
    return chosen;
  };
  if (std::ssize(keys) != frames->layout().views || with_key(0).empty()) {
    throw damaged_file(
        entry.path, fmt::format("its {} image keys do not name views among {} frames", keys.size(),
                                frames->layout().views));
  }
  scan.projections = selected(frames, with_key(0));
  if (!with_key(1).empty()) scan.flats = selected(frames, with_key(1));
  if (!with_key(2).empty()) scan.darks = selected(frames, with_key(2));
  level_by_monitor(scan, entry, with_key(0), with_key(1), frames->layout().views);
  return with_key(0);
}

/// The sample also moves out of the beam for flat fields, which is why only views count. Along y it
/// may rise evenly, which is a helix.
void read_translations(Scan& scan, const Entry& entry, const std::vector<int>& views) {
  const std::vector<double>& angles = scan.facts.angles_deg->value;
  const double turns =
      std::abs(*arc_deg(scan.facts)) / 360 * (1 - 1.0 / static_cast<double>(angles.size()));
  for (const char axis : {'x', 'y', 'z'}) {
    const std::string name = fmt::format("sample/{}_translation", axis);
    const std::vector<double> stored = entry.plain(name);
    const auto stays = [&](int frame) { return stored[frame] == stored[views.front()]; };
    if (std::ssize(stored) <= views.back() || std::ranges::all_of(views, stays)) continue;
    const std::vector<double> places_mm = entry.measured(name, millimetres_per);
    const double tolerance_mm = 2 * scan.facts.pixel_mm->value[0];
    const double first_mm = places_mm[views.front()],
                 travel_mm = places_mm[views.back()] - first_mm;
    const double climb_mm =
        axis == 'y' && turns > 0.5 && std::abs(travel_mm) > tolerance_mm ? travel_mm : 0;
    for (std::size_t view = 0; view < views.size(); ++view) {
      const double off_mm = places_mm[views[view]] - first_mm -
                            climb_mm * static_cast<double>(view) / (views.size() - 1.0);
      if (std::abs(off_mm) > tolerance_mm)
        throw unsupported(entry.path,
                          fmt::format("a moving sample ({} changes by {:.3g} mm)", name, off_mm));
    }
    if (climb_mm != 0) scan.facts.helix_rise_mm = as_guess(-climb_mm / turns);
  }
}

void read_beam(Scan& scan, const Entry& entry) {
  std::array pixel_mm{entry.length_mm("instrument/detector/x_pixel_size", scan),
                      entry.length_mm("instrument/detector/y_pixel_size", scan)};
  if (pixel_mm[1] == 0) pixel_mm[1] = pixel_mm[0];
  const double to_source_mm = entry.length_mm("instrument/source/distance", scan);
  const double whole_mm = to_source_mm + entry.length_mm("instrument/detector/distance", scan);
  // A synchrotron's source is so far away that its half turn is better taken as parallel.
  constexpr double least_cone_rad = 1e-3;
  const double width_mm = pixel_mm[0] * scan.projections->layout().columns;
  const bool cone = to_source_mm > 0 && width_mm > least_cone_rad * whole_mm;
  scan.facts.beam = as_read(cone ? Beam::cone : Beam::parallel);
  if (cone) {
    scan.facts.source_to_axis_mm = as_read(to_source_mm);
    scan.facts.source_to_detector_mm = as_read(whole_mm);
    scan.facts.angles_deg->from = Provenance::assumed;
  } else if (to_source_mm > 0) {
    for (double& pitch : pixel_mm) pitch *= to_source_mm / whole_mm;
  }
  // With optics before the camera, only the pixel at the sample tells the scale.
  if (const double sample_mm = entry.length_mm("sample/x_pixel_size", scan); sample_mm > 0) {
    const double height_mm = entry.length_mm("sample/y_pixel_size", scan);
    const double magnification = cone ? whole_mm / to_source_mm : 1;
    if (cone) {
      cross_check(scan, entry.path,
                  {"sample/x_pixel_size × magnification", sample_mm * magnification},
                  {"instrument/detector/x_pixel_size", pixel_mm[0]}, 0.02);
    }
    pixel_mm = {sample_mm * magnification, (height_mm > 0 ? height_mm : sample_mm) * magnification};
  }
  if (pixel_mm[0] > 0) scan.facts.pixel_mm = as_read(pixel_mm);
}

Scan read_nxtomo(const fs::path& path) {
  const Hdf5File file(path);
  const std::vector<std::string> entries = entries_of(file);
  if (entries.empty()) {
    throw bad_file(path, "holds no NXtomo entry and no Data Exchange scan",
                   "Convert it to NXtomo, with nxtomomill for one.");
  }
  Scan scan{.format = "NXtomo"};
  if (entries.size() > 1) {
    warn(scan, "several-entries",
         fmt::format("The file holds {} scans; this is {}.", entries.size(), entries.front()));
  }
  const Entry entry{path, file, entries.front()};
  const SourcePointer frames =
      file.frames(entry.group + "/instrument/detector/data", scan.other_files);
  const std::vector<int> views = sort_frames(scan, entry, frames);

  const std::vector<double> turns_deg = entry.measured("sample/rotation_angle", degrees_per);
  std::vector<double> angles_deg;
  for (const int frame : views) {
    if (std::ssize(turns_deg) != frames->layout().views || !std::isfinite(turns_deg[frame])) {
      throw damaged_file(path, "sample/rotation_angle has no angle for every frame");
    }
    // The sample turns right-handedly about the upright axis, so the source goes the other way.
    angles_deg.push_back(-turns_deg[frame]);
  }
  scan.facts.angles_deg = as_read(angles_deg);
  read_beam(scan, entry);
  if (scan.facts.pixel_mm && views.size() > 1) read_translations(scan, entry, views);

  const std::vector<double> axis =
      entry.plain("instrument/detector/x_rotation_axis_pixel_position");
  const bool stated = !axis.empty() && std::isfinite(axis[0]);
  scan.facts.axis_offset_px =
      stated ? as_read(axis[0] - (frames->layout().columns - 1) / 2.0) : as_guess(0.0);
  return scan;
}

std::vector<fs::path> distinct_nxtomo_scans(std::vector<fs::path> files) {
  std::erase_if(files, [](const fs::path& file) { return entries_of(Hdf5File(file)).empty(); });
  return files;
}

}  // namespace

ScannerFormat nxtomo_format() { return {has_hdf5_extension, read_nxtomo, distinct_nxtomo_scans}; }

}  // namespace feldspar
