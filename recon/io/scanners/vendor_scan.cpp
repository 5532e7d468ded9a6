#include "recon/io/scanners/vendor_scan.h"

#include <algorithm>
#include <set>

#include "recon/base/text.h"

namespace feldspar {

void place_vendor_views(Scan& scan, const fs::path& file, const std::vector<RtkView>& views,
                        const DetectorGrid& detector, Top top) {
  DetectorGrid placed = detector;
  if (top == Top::first_row_from_source) {
    for (double* along_v : {&placed.origin_mm[1], &placed.axes[1], &placed.axes[3]})
      *along_v = -*along_v;
  }
  const Geometry geometry = rtk_geometry(views, placed);
  place_vendor_geometry(scan, file, top == Top::first_row ? turned_over(geometry) : geometry);
}

void guess_signs(Scan& scan) {
  scan.facts.angles_deg = as_guess(std::vector<double>{});
  scan.facts.axis_offset_px = as_guess(0.0);
}

void place_vendor_geometry(Scan& scan, const fs::path& file, Geometry geometry) {
  place_views(scan, file, std::move(geometry));
  // A guess is only marked by the readers; its value is the geometry's.
  const ScanFacts placed = describe(scan, {});
  const auto fill = [&](auto... members) {
    ((scan.facts.*members = scan.facts.*members ? placed.*members : std::nullopt), ...);
  };
  fill(&ScanFacts::angles_deg, &ScanFacts::axis_offset_px, &ScanFacts::central_row_px,
       &ScanFacts::tilt_deg, &ScanFacts::helix_rise_mm);
}

DetectorGrid centred_detector(const ImageFile& images) {
  if (!images.grid) throw damaged_file(to_path(images.pixels->name(0)), "it states no pixel pitch");
  const StackLayout layout = images.pixels->layout();
  return centred_detector(layout.columns, layout.rows,
                          {images.grid->spacing.x, images.grid->spacing.y});
}

std::vector<RtkView> at_angles(const RtkView& model, const std::vector<double>& gantry_deg) {
  std::vector<RtkView> views(gantry_deg.size(), model);
  for (std::size_t view = 0; view < views.size(); ++view) views[view].gantry_deg = gantry_deg[view];
  return views;
}

std::vector<double> stepped_angles(int views, double first_deg, double step_deg) {
  std::vector<double> angles(views);
  for (int view = 0; view < views; ++view) angles[view] = first_deg + view * step_deg;
  return angles;
}

void make_helix(Scan& scan, std::vector<RtkView>& views, const std::vector<double>& heights_mm) {
  const double middle_mm = (heights_mm.front() + heights_mm.back()) / 2;
  for (std::size_t view = 0; view < views.size(); ++view) {
    views[view].source_y_mm += heights_mm[view] - middle_mm;
    views[view].projection_y_mm += heights_mm[view] - middle_mm;
  }
  scan.facts.helix_rise_mm = as_guess(0.0);
}

Scan stacked(const std::vector<fs::path>& files, std::vector<Scan> parts,
             const std::vector<double>& heights_mm) {
  Scan whole = parts.front();
  whole.notes.clear();
  Geometry geometry = *whole.geometry;
  geometry.views.clear();
  std::vector<SourcePointer> images;
  std::vector<float> gains;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const Scan& part = parts[index];
    if (part.geometry->columns != geometry.columns || part.geometry->rows != geometry.rows ||
        !part.projections != !whole.projections) {
      throw bad_file(files[index],
                     fmt::format("lacks its images, or they differ in size from those of {}",
                                 path_text(files.front().filename())),
                     "Restore them, or open each part's file on its own.");
    }
    const Vec3 rise{0, 0, heights_mm[index] - (heights_mm.front() + heights_mm.back()) / 2};
    for (const View& view : part.geometry->views)
      geometry.views.push_back(
          {view.source + rise, view.detector_centre + rise, view.column_step, view.row_step});
    images.push_back(part.projections);
    gains.resize(geometry.views.size(),
                 part.facts.i0 && whole.facts.i0
                     ? static_cast<float>(whole.facts.i0->value / part.facts.i0->value)
                     : 1);
    std::ranges::copy_if(part.notes, std::back_inserter(whole.notes), [&](const Note& note) {
      return note.id != "connected-scans" && std::ranges::count(whole.notes, note) == 0;
    });
  }
  if (whole.projections) whole.projections = joined(std::move(images));
  if (whole.projections && std::ranges::count(gains, 1) < std::ssize(gains)) {
    whole.projections =
        edited(whole.projections, [gains](int view, RowRange /*rows*/, std::span<float> pixels) {
          for (float& pixel : pixels) pixel *= gains[view];
        });
  }
  whole.format += fmt::format(", {} parts", parts.size());
  whole.facts.circle_step_mm = as_guess(0.0);
  place_views(whole, files.front(), std::move(geometry));
  if (describe(whole, {}).path->value != Path::circles)
    throw bad_file(files.front(), "and the other parts do not lie one above the other",
                   "Open each part's file on its own.");
  return whole;
}

void keep_views(Scan& scan, std::vector<RtkView>& views, const std::vector<bool>& usable) {
  std::vector<int> kept;
  std::vector<RtkView> kept_views;
  for (int view = 0; view < std::ssize(views); ++view) {
    if (!usable[view]) continue;
    kept.push_back(view);
    kept_views.push_back(views[view]);
  }
  if (kept.size() == views.size() || kept.empty()) return;
  scan.notes.push_back({Severity::info, "views-unused",
                        fmt::format("Left out, as the scanner marks them as not to be used: {}.",
                                    with_noun(views.size() - kept.size(), "view"))});
  if (scan.projections) scan.projections = selected(scan.projections, kept);
  views = kept_views;
}

void cross_check(Scan& scan, const fs::path& file, const Stated& used, const Stated& other,
                 double share) {
  if (!used.value || other.value.value_or(0) == 0 ||
      std::abs(*used.value / *other.value - 1) <= share)
    return;
  warn(scan, "conflict",
       fmt::format("{} contradicts itself: {} gives {:.6g}, but {} gives {:.6g}. The first is "
                   "used; if it is wrong, type the right geometry, which overrides the file.",
                   path_text(file.filename()), used.name, *used.value, other.name, *other.value));
}

void report_unknown(Scan& scan, const fs::path& file, std::string_view key,
                    std::string_view value) {
  const std::string word = lower_case(trimmed(value));
  constexpr std::array idle{"", "none", "false", "off", "no"};
  if (std::ranges::count(idle, word) > 0 || parse_number(word) == 0) return;
  warn(scan, "key-not-understood",
       fmt::format("{} has {} = {}. That changes the geometry in a way that Feldspar does not "
                   "know, and is not applied.",
                   path_text(file.filename()), key, trimmed(value)));
}

void report_unknown(Scan& scan, const KeyValues& keys,
                    std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names)
    report_unknown(scan, keys.path(), name, keys.text(name));
}

void state_vendor_grid(Scan& scan, std::array<std::optional<double>, 3> size,
                       std::array<std::optional<double>, 3> spacing_mm, bool displaced) {
  VendorSettings stated{.displaced = displaced, .polynomial = scan.vendor.polynomial};
  for (int axis = 0; axis < 3; ++axis) {
    const double voxels = size[axis].value_or(0);
    stated.spacing_mm[axis] = spacing_mm[axis].value_or(0);
    if (voxels < 1 || voxels > 1e6 || stated.spacing_mm[axis] < 1e-7 ||
        stated.spacing_mm[axis] > 1e3)
      return;
    stated.size[axis] = std::llround(voxels);
  }
  scan.vendor = stated;
}

Error unsupported(const fs::path& file, std::string_view what) {
  return bad_file(file, fmt::format("describes {}, which is not supported", what),
                  "Its format is not known well enough. Open one of its images instead, and give "
                  "the geometry by hand or in a file.");
}

void warn(Scan& scan, std::string id, std::string message) {
  scan.notes.push_back({Severity::warning, std::move(id), std::move(message)});
}

std::vector<fs::path> one_for_each(std::vector<fs::path> files,
                                   const std::function<std::string(const fs::path&)>& images_of) {
  std::ranges::stable_sort(files, {}, [](const fs::path& file) { return lower_name(file).size(); });
  std::set<std::string> seen;
  std::vector<fs::path> distinct;
  for (const fs::path& file : files) {
    if (seen.insert(images_of(file)).second) distinct.push_back(file);
  }
  return distinct;
}

bool mentions(const fs::path& file, std::string_view extension, std::string_view words) {
  constexpr std::int64_t largest_bytes = 1 << 20;
  return lower_extension(file) == extension && File::open(file).size() < largest_bytes &&
         lower_case(read_text(file)).find(lower_case(words)) != std::string::npos;
}

fs::path sibling(const fs::path& file, std::string_view ending) {
  return find_entry(folder_of(file), path_text(file.stem()) + std::string(ending));
}

}  // namespace feldspar
