#include <fmt/ranges.h>

#include <algorithm>

#include "recon/base/size_limits.h"
#include "recon/io/geometry/placement.h"
#include "recon/io/geometry/view_tables.h"
#include "recon/preprocess/job_checks.h"
#include "recon/simulate/phantom.h"
#include "recon/trajectories/trajectory.h"
#include "sdk/internals.h"

namespace feldspar::v1 {
namespace {

constexpr std::array view_vectors{&View::source, &View::detector_centre, &View::column_step,
                                  &View::row_step};
constexpr std::array engine_vectors{&feldspar::View::source, &feldspar::View::detector_centre,
                                    &feldspar::View::column_step, &feldspar::View::row_step};

/// It has the detector's size, and nothing else.
feldspar::Scan bare_scan(int columns, int rows, std::size_t views = 1) {
  if (columns < 2 || rows < 1 || std::max(columns, rows) > max_detector_side || views < 1 ||
      views > max_views) {
    throw input_error(
        fmt::format("A geometry of {} views of {} columns and {} rows is outside the limits.",
                    views, columns, rows),
        fmt::format("Give 1 to {} views, and up to {} pixels a side.", max_views,
                    max_detector_side));
  }
  return {.facts = {.detector_pixels = as_read(std::array{columns, rows})}};
}

std::shared_ptr<const ProjectionSource> blank_views(int columns, int rows, std::size_t views) {
  return phantom_source(
      {}, {.columns = columns, .rows = rows, .views = std::vector<feldspar::View>(views)});
}

Geometry checked(feldspar::Geometry geometry) {
  feldspar::Scan scan = bare_scan(geometry.columns, geometry.rows, geometry.views.size());
  place_views(scan, "The geometry", std::move(geometry));
  return Internals::geometry(*scan.geometry);
}

}  // namespace

Geometry Internals::geometry(feldspar::Geometry views, Frame frame) {
  return Geometry(std::make_shared<const Geometry::State>(std::move(views), frame));
}

Geometry Geometry::from_views(std::span<const View> views, int columns, int rows, Beam beam,
                              double detector_radius_mm) {
  return with_public_errors([&] {
    if (!(detector_radius_mm >= 0))
      throw input_error("The detector's radius is negative.",
                        "Give it in mm, or 0 for a flat one.");
    feldspar::Geometry geometry{
        .beam = beam == Beam::cone ? feldspar::Beam::cone : feldspar::Beam::parallel,
        .columns = columns,
        .rows = rows,
        .detector_radius_mm = detector_radius_mm};
    for (const View& view : views) {
      feldspar::View& own = geometry.views.emplace_back();
      for (int n = 0; n < 4; ++n) own.*engine_vectors[n] = to_vec3(view.*view_vectors[n]);
      if (beam == Beam::parallel) own.source = normalised(own.source);
    }
    return checked(std::move(geometry));
  });
}

Geometry Geometry::from_matrices(std::span<const Matrix> matrices, int columns, int rows) {
  return with_public_errors([&] {
    feldspar::Scan scan = bare_scan(columns, rows, matrices.size());
    apply_matrices(scan, "The geometry", {.views = {matrices.begin(), matrices.end()}}, {});
    return checked(*scan.geometry);
  });
}

Geometry Geometry::read(const std::filesystem::path& file, int columns, int rows,
                        const Options& options) {
  return with_public_errors([&] {
    feldspar::Scan scan = bare_scan(columns, rows);
    scan.path = "this geometry";
    const feldspar::Options own = engine_options(options);
    apply_geometry_file(scan, file, std::nullopt, own);
    if (!scan.geometry)
      throw bad_file(file, "does not place the views",
                     "Give RTK's XML, ASTRA's vectors or 3 × 4 matrices.");
    return Internals::geometry(placed_views(scan, describe(scan, own), own, false), scan.frame);
  });
}

Geometry Geometry::circular(std::span<const double> angles_deg, int columns, int rows,
                            const Options& options) {
  return with_public_errors([&] {
    feldspar::Scan scan = bare_scan(columns, rows, angles_deg.size());
    scan.projections = blank_views(columns, rows, angles_deg.size());
    scan.facts.angles_deg = as_read(std::vector(angles_deg.begin(), angles_deg.end()));
    const feldspar::Options own = engine_options(options);
    if (own.axis_offset_px.automatic || own.tilt_deg.automatic)
      throw input_error("A geometry has no projections to estimate from.",
                        "Give a number instead of auto.");
    const ScanFacts facts = describe(scan, own);
    if (const auto missing = missing_options(facts); !missing.empty())
      throw input_error("The geometry is not complete.",
                        fmt::format("Give --{} in mm.", fmt::join(missing, ", --")));
    check_facts(scan, facts);
    check_path(scan, facts, own);
    return checked(placed_views(scan, facts, own, false));
  });
}

std::vector<View> Geometry::views() const {
  std::vector<View> views;
  views.reserve(state_->geometry.views.size());
  for (const feldspar::View& view : state_->geometry.views) {
    View& own = views.emplace_back();
    for (int n = 0; n < 4; ++n)
      own.*view_vectors[n] =
          public_vector(from_scanner_frame(state_->frame, view.*engine_vectors[n]));
  }
  return views;
}

std::array<std::int64_t, 3> Geometry::shape() const {
  return {std::ssize(state_->geometry.views), state_->geometry.rows, state_->geometry.columns};
}

Beam Geometry::beam() const {
  return state_->geometry.beam == feldspar::Beam::cone ? Beam::cone : Beam::parallel;
}

double Geometry::detector_radius_mm() const { return state_->geometry.detector_radius_mm; }

void require_outside(const Geometry& geometry, const feldspar::Grid& grid) {
  if (geometry.beam() == Beam::parallel) return;
  for (const View& view : geometry.views()) {
    const Vec3 at = in_steps(grid, to_vec3(view.source) - grid.origin);
    const auto within = [&](int axis) { return at[axis] > -1 && at[axis] < grid.size[axis]; };
    if (!std::ranges::all_of(std::array{0, 1, 2}, within)) continue;
    throw input_error("The X-ray source lies inside the grid.",
                      "If the vectors give the rays of a parallel beam, say so with --beam "
                      "parallel. Otherwise check that geometry and grid are both in mm.");
  }
}

Grid default_grid(const Geometry& geometry, const Options& options) {
  return with_public_errors([&] {
    const feldspar::Geometry& own = Internals::state_of(geometry).geometry;
    const Request request = Internals::request(
        Internals::placed(blank_views(own.columns, own.rows, own.views.size()), geometry), options);
    return public_grid(make_job(request.scan, request.recipe.options).grid);
  });
}

}  // namespace feldspar::v1
