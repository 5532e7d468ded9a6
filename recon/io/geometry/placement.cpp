#include "recon/io/geometry/placement.h"

#include <utility>

#include "recon/geometry/circular.h"
#include "recon/io/geometry/view_tables.h"
#include "recon/io/recipes/recipe.h"
#include "recon/io/text/text_table.h"

namespace feldspar {
namespace {

void forget_placement(ScanFacts& facts) {
  facts = {.pixel_mm = facts.pixel_mm,
           .detector_pixels = facts.detector_pixels,
           .input_kind = facts.input_kind,
           .i0 = facts.i0};
}

/// A file that gives each image its place needs no even numbering.
void excuse_numbering(Scan& scan) {
  for (Note& note : scan.notes) {
    if (note.id == "numbering-gap") note.severity = Severity::info;
  }
}

/// What a geometry without images tells: all that is not counted in pixels.
void state_distances(Scan& scan, Geometry geometry) {
  geometry.columns = geometry.rows = 1;
  const ScanFacts all = describe({.geometry = std::move(geometry)}, {});
  scan.facts = {.beam = all.beam,
                .source_to_axis_mm = all.source_to_axis_mm,
                .source_to_detector_mm = all.source_to_detector_mm,
                .views = all.views,
                .angles_deg = all.angles_deg,
                .tilt_deg = all.tilt_deg,
                .slant_deg = all.slant_deg,
                .axis_lean_deg = all.axis_lean_deg,
                .helix_rise_mm = all.helix_rise_mm,
                .detector_radius_mm = all.detector_radius_mm};
}

void apply_rtk(Scan& scan, const fs::path& file, std::optional<DetectorGrid> detector,
               const Options& options) {
  const std::vector<RtkView> views = read_rtk_views(file);
  scan.frame = Frame::axis_y;
  const ScanFacts facts = describe(scan, options);
  if (!facts.detector_pixels) return state_distances(scan, rtk_geometry(views, {}));
  if (!facts.pixel_mm) {
    throw input_error(fmt::format("Neither {} nor the images of {} state the pixel pitch.",
                                  path_text(file), scan.path),
                      "Give --pixel MM. The distances are in the geometry file.");
  }
  if (!detector) {
    const auto [columns, rows] = facts.detector_pixels->value;
    detector = centred_detector(columns, rows, facts.pixel_mm->value);
  } else if (scan.facts.pixel_mm) {
    scan.facts.pixel_mm->from = Provenance::read;
  }
  place_views(scan, file, rtk_geometry(views, *detector));
}

void apply_table(Scan& scan, const fs::path& file, const Options& options) {
  const ViewTable table = read_view_table(file);
  if (holds_matrices(table)) return apply_matrices(scan, file, table, options);
  Geometry geometry = astra_geometry(table);
  scan.facts.pixel_mm.reset();
  const Fact<std::array<int, 2>> pixels = describe(scan, {}).detector_pixels;
  if (!pixels) return state_distances(scan, std::move(geometry));
  geometry.columns = pixels->value[0];
  geometry.rows = pixels->value[1];
  place_views(scan, file, std::move(geometry));
}

void apply_recipe(Scan& scan, const fs::path& file, const Options& options) {
  const Options stated = load_recipe(file).options;
  if (stated.rotation_axis != options.rotation_axis || !stated.geometry_file.empty()) {
    throw bad_file(file, "has a rotation-axis or geometry file that --geometry cannot pass on",
                   "Give that setting as a flag, or open the recipe itself.");
  }
  if (!stated.angles_file.empty()) apply_angles_file(scan, to_path(stated.angles_file));
  const ScanFacts facts = describe(scan, stated);
  const auto take = [&](auto... members) {
    const auto take_one = [](auto& to, const auto& from) {
      if (from && from->from == Provenance::typed) to = as_read(from->value);
    };
    (take_one(scan.facts.*members, facts.*members), ...);
  };
  take(&ScanFacts::beam, &ScanFacts::source_to_axis_mm, &ScanFacts::source_to_detector_mm,
       &ScanFacts::pixel_mm, &ScanFacts::angles_deg, &ScanFacts::axis_offset_px,
       &ScanFacts::central_row_px, &ScanFacts::tilt_deg, &ScanFacts::slant_deg,
       &ScanFacts::axis_lean_deg, &ScanFacts::helix_rise_mm, &ScanFacts::detector_radius_mm,
       &ScanFacts::circles, &ScanFacts::circle_step_mm);
}

}  // namespace

void require_views(const Scan& scan, const fs::path& file, std::size_t views) {
  if (!scan.projections || std::cmp_equal(views, scan.projections->layout().views)) return;
  const int images = scan.projections->layout().views;
  std::string remedy = "Look for missing or stray images, and check that the two belong together.";
  for (const Note& note : scan.notes) {
    if (note.id == "numbering-gap") remedy = note.message;
  }
  throw bad_file(file,
                 fmt::format("lists {} views, but there are {} images ({} to {})", views, images,
                             scan.projections->name(0), scan.projections->name(images - 1)),
                 remedy);
}

void place_views(Scan& scan, const fs::path& file, Geometry geometry) {
  require_views(scan, file, geometry.views.size());
  excuse_numbering(scan);
  for (std::size_t index = 0; index < geometry.views.size(); ++index) {
    const View& view = geometry.views[index];
    const Vec3 ray = ray_to(geometry.beam, view, view.detector_centre);
    if (std::isnormal(dot(ray, cross(view.column_step, view.row_step)))) continue;
    throw bad_file(file,
                   fmt::format("gives view {} a source and detector that form no image", index),
                   "Check its distances and pixel size.");
  }

  scan.geometry = std::move(geometry);
}

void apply_matrices(Scan& scan, const fs::path& file, const ViewTable& table,
                    const Options& options) {
  const ScanFacts facts = describe(scan, options);
  const auto [columns, rows] =
      facts.detector_pixels ? facts.detector_pixels->value : std::array{1, 1};
  Geometry geometry{.columns = columns, .rows = rows};
  double least_pitch_mm = 0;
  bool on_corner = columns > 8;
  for (const ViewNumbers& matrix : table.views) {
    const DetectorPoint origin =
        shadow_of(geometry, geometry.views.emplace_back(view_of_matrix(matrix, columns, rows)), {});
    least_pitch_mm = std::max(least_pitch_mm, origin.depth);
    on_corner &= std::abs(origin.column) < 0.1 * columns && std::abs(origin.row) < 0.1 * rows;
  }
  if (on_corner) {
    throw bad_file(
        file, "has matrices that put the origin in the corner of every image",
        "They must give columns and rows from the first pixel, not mm from the detector's middle.");
  }
  const bool stated = facts.pixel_mm && facts.pixel_mm->value[0] > 1.01 * least_pitch_mm;
  const double pitch_mm = stated ? facts.pixel_mm->value[0] : 2 * least_pitch_mm;
  for (View& view : geometry.views) view = magnified(view, pitch_mm);
  scan.notes.push_back(
      {Severity::info, "matrices",
       fmt::format(
           "{} is read as 3 × 4 matrices from mm to column and row.{}", path_text(file.filename()),
           stated
               ? ""
               : " They need no pixel pitch, so that and the detector's distance are nominal.")});
  scan.facts.pixel_mm.reset();
  if (!stated) scan.facts.source_to_detector_mm = as_guess(0.0);
  if (!facts.detector_pixels) return state_distances(scan, std::move(geometry));
  place_views(scan, file, std::move(geometry));
}

void apply_geometry_file(Scan& scan, const fs::path& file, std::optional<DetectorGrid> detector,
                         const Options& options) {
  const std::string extension = lower_extension(file);
  if (extension != ".toml" && extension != ".xml" && TextTable(file).number_columns().size() < 4) {
    return apply_angles_file(scan, file);
  }
  if (scan.geometry) scan.facts.pixel_mm = describe(scan, {}).pixel_mm;
  scan.geometry.reset();
  forget_placement(scan.facts);
  if (extension == ".toml") return apply_recipe(scan, file, options);
  if (extension == ".xml") return apply_rtk(scan, file, detector, options);
  apply_table(scan, file, options);
}

void apply_angles_file(Scan& scan, const fs::path& file) {
  const std::vector<double> angles = read_angles_deg(file);
  require_views(scan, file, angles.size());
  excuse_numbering(scan);
  scan.facts.angles_deg = as_read(angles);
  scan.facts.views = as_read(static_cast<int>(angles.size()));
  if (!scan.geometry) return;
  if (scan.geometry->views.size() != angles.size()) {
    throw bad_file(file,
                   fmt::format("lists {} angles, but the geometry has {} views", angles.size(),
                               scan.geometry->views.size()),
                   "Check that the two belong together.");
  }
  CircularScan wanted = nearest_circular_scan(*scan.geometry);
  if (!turns_about_axis(describe(scan, {}).path->value))
    throw bad_file(file, "lists angles, but the geometry's views turn about no axis",
                   "Leave the angles out.");
  wanted.angles_deg = angles;
  scan.geometry = adjusted(*scan.geometry, wanted);
}

}  // namespace feldspar
