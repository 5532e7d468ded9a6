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

  /// Its magnitude; 0 if it is absent.
  double length_mm(const std::string& name) const {
    const std::vector<double> values = measured(name, millimetres_per);
    return values.empty() || !std::isfinite(values[0]) ? 0 : std::abs(values[0]);
  }
};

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
  return with_key(0);
}

/// The sample also moves out of the beam for flat fields, which is why only views count.
void require_still_sample(const Entry& entry, const std::vector<int>& views, double pixel_mm) {
  for (const char axis : {'x', 'y', 'z'}) {
    const std::string name = fmt::format("sample/{}_translation", axis);
    const std::vector<double> stored = entry.plain(name);
    const auto stays = [&](int frame) { return stored[frame] == stored[views.front()]; };
    if (std::ssize(stored) <= views.back() || std::ranges::all_of(views, stays)) continue;
    const std::vector<double> places_mm = entry.measured(name, millimetres_per);
    const auto [low, high] = std::ranges::minmax(views, {}, [&](int at) { return places_mm[at]; });
    if (places_mm[high] - places_mm[low] > 2 * pixel_mm) {
      throw unsupported(entry.path,
                        fmt::format("a helical or moving scan ({} changes by {:.3g} mm)", name,
                                    places_mm[high] - places_mm[low]));
    }
  }
}

void read_beam(Scan& scan, const Entry& entry) {
  std::array pixel_mm{entry.length_mm("instrument/detector/x_pixel_size"),
                      entry.length_mm("instrument/detector/y_pixel_size")};
  if (pixel_mm[1] == 0) pixel_mm[1] = pixel_mm[0];
  const double to_source_mm = entry.length_mm("instrument/source/distance");
  const double whole_mm = to_source_mm + entry.length_mm("instrument/detector/distance");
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
  if (pixel_mm[0] > 0) scan.facts.pixel_mm = as_read(pixel_mm);
}

Scan read_nxtomo(const fs::path& path) {
  const Hdf5File file(path);
  const std::vector<std::string> entries = entries_of(file);
  if (entries.empty()) {
    throw bad_file(path, "holds no NXtomo entry", "Convert it to NXtomo, with nxtomomill for one.");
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
  if (scan.facts.pixel_mm) require_still_sample(entry, views, scan.facts.pixel_mm->value[0]);

  const std::vector<double> axis =
      entry.plain("instrument/detector/x_rotation_axis_pixel_position");
  const bool stated = !axis.empty() && std::isfinite(axis[0]);
  scan.facts.axis_offset_px =
      stated ? as_read(axis[0] - (frames->layout().columns - 1) / 2.0) : as_guess(0.0);
  return scan;
}

bool is_nxtomo_file(const fs::path& file) {
  constexpr std::array extensions{".nx", ".nxs", ".h5", ".hdf5", ".hdf"};
  return std::ranges::find(extensions, lower_extension(file)) != extensions.end();
}

std::vector<fs::path> distinct_nxtomo_scans(std::vector<fs::path> files) {
  std::erase_if(files, [](const fs::path& file) { return entries_of(Hdf5File(file)).empty(); });
  return files;
}

}  // namespace

ScannerFormat nxtomo_format() { return {is_nxtomo_file, read_nxtomo, distinct_nxtomo_scans}; }

}  // namespace feldspar
