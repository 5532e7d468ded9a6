#include "tests/search/draw.h"

#include <fmt/format.h>

#include <random>

#include "recon/catalogue/option_table.h"
#include "recon/geometry/circular.h"

namespace feldspar::testing {
namespace {

/// A pixel is 1 mm wide at the axis.
class Drawer {
 public:
  explicit Drawer(std::uint64_t seed) : random_(seed) {}

  Draw result() {
    choose_detector();
    choose_offsets();
    choose_object();
    choose_angles();
    choose_exposure();
    choose_method();
    choose_grid();
    make_scan();
    return draw_;
  }

 private:
  // The standard's distributions differ between libraries.
  double between(double low, double high) {
    return std::lerp(low, high, static_cast<double>(random_() >> 11U) * 0x1p-53);
  }
  bool chance(double share) { return between(0, 1) < share; }
  int whole(int low, int high) { return static_cast<int>(between(low, high + 1)); }
  double sign() { return chance(0.5) ? 1 : -1; }

  template <typename... Values>
  void tell(fmt::format_string<Values...> text, Values&&... values) {
    draw_.story += fmt::format(text, std::forward<Values>(values)...) + "; ";
  }

  void set(std::string_view name, const std::string& value) {
    set_option(draw_.options, *find_option(name), value);
    tell("--{} {}", name, value);
  }

  double radius_at(double columns) const {
    return circle_.beam == Beam::cone ? columns * circle_.source_to_axis_mm /
                                            std::hypot(columns, circle_.source_to_axis_mm)
                                      : columns;
  }

  void choose_detector() {
    circle_.beam = chance(0.2) ? Beam::parallel : Beam::cone;
    // Iterative methods take far longer, so their scans are smaller.
    iterative_ = chance(0.07);
    circle_.columns = whole(56, iterative_ ? 60 : 88);
    circle_.rows = chance(0.1) ? 1 : whole(2, iterative_ ? 8 : 12);
    circle_.source_to_axis_mm = circle_.columns / 2.0 / std::tan(radians(between(4, 16)));
    const double magnification = circle_.beam == Beam::cone ? between(1.1, 4) : 1;
    circle_.source_to_detector_mm = magnification * circle_.source_to_axis_mm;
    draw_.pixel_mm = 1;
    draw_.row_mm = chance(0.3) ? between(0.5, 2) : 1;
    circle_.pixel_mm = {magnification, magnification * draw_.row_mm};
    if (circle_.rows >= 8 && chance(0.2)) circle_.tilt_deg = between(-0.5, 0.5) * draw_.row_mm;
    if (circle_.rows >= 8 && chance(0.2))
      circle_.central_row_px = (circle_.rows - 1) / 2.0 + between(-1, 1);
    tell("{} at {:.0f} mm, {} x {}, rows of {:.2f}, tilt {:.2f}",
         circle_.beam == Beam::cone ? "cone" : "parallel", circle_.source_to_axis_mm,
         circle_.columns, circle_.rows, draw_.row_mm, circle_.tilt_deg);
  }

  enum class Offsets { steady, sweeps, alternating, swinging, jittered };

  void choose_offsets() {
    const double kind = between(0, 1);
    offsets_ = kind < 0.72 ? Offsets::steady : static_cast<Offsets>(whole(1, 4));
    const bool large = offsets_ == Offsets::steady ? kind < 0.3 : offsets_ != Offsets::jittered;
    offset_ = sign() * circle_.columns * (large ? between(0.05, 0.42) : between(0, 0.04));
    tell("offsets of kind {}, {:.1f} px", static_cast<int>(offsets_), offset_);
  }

  void choose_object() {
    const double half = circle_.columns / 2.0;
    narrow_ = radius_at(half - std::abs(offset_));
    const bool both_sides = offsets_ != Offsets::swinging && offsets_ != Offsets::jittered;
    const double field = both_sides && std::abs(offset_) > 0.05 * circle_.columns
                             ? radius_at(half + std::abs(offset_))
                             : narrow_;
    const bool truncated = chance(0.07);
    reach_ = truncated ? field * between(1.02, 1.6)
                       : std::max(15.0, (chance(0.3) ? narrow_ : field) * between(0.55, 0.88));
    // Offsets this small may be taken for jitter, which widens no field.
    draw_.sound =
        reach_ < 0.89 * (offsets_ != Offsets::steady && std::abs(offset_) < 0.055 * circle_.columns
                             ? narrow_
                             : field);
    const double radius = reach_ * between(0.8, 1), angle = between(0, 2 * pi);
    const Vec3 centre = (reach_ - radius) * Vec3{std::cos(angle), std::sin(angle), 0};
    const double height = chance(0.6) ? 1e4 : between(25, 60);
    draw_.phantom = {
        {centre, {radius, radius * between(0.8, 1), height}, water_attenuation, between(0, 180)}};
    for (const double turn : {0.0, between(1.8, 2.8)}) {
      const Vec3 place =
          centre + 0.45 * radius * Vec3{std::cos(angle + turn + 1), std::sin(angle + turn + 1), 0};
      draw_.phantom.push_back({place,
                               {0.25 * radius, 0.2 * radius, height / 2},
                               (turn == 0 ? 1 : -0.5) * water_attenuation,
                               between(0, 180)});
    }
    tell("object to {:.1f} of {:.1f} mm (narrow {:.1f}), {:.0f} tall", reach_, field, narrow_,
         height);
  }

  void open_gaps(bool needs_turn, double fan, double step) {
    std::vector<double>& angles = circle_.angles_deg;
    double first = 0;
    for (int gaps = whole(1, 3), gap = 0; gap < gaps; ++gap) {
      const double from = between(0, 360), width = between(0, 1) * between(6, 70);
      std::erase_if(angles,
                    [&](double angle) { return std::fmod(angle - from + 360, 360) < width; });
      tell("gap of {:.0f} at {:.0f}", width, from);
      // Gaps that face each other lose the same rays.
      if (gap == 0) first = from + width / 2;
      const bool faces =
          gap == 2 || (gap == 1 && std::abs(std::remainder(from + width / 2 - first, 360)) >
                                       180 - 2 * fan - 35 - width / 2 - 4 * step);
      if (needs_turn || faces) draw_.sound = false;
    }
  }

  void choose_angles() {
    const bool cone = circle_.beam == Beam::cone;
    const double fan =
        cone ? degrees(std::asin(std::min(1.0, reach_ / circle_.source_to_axis_mm))) : 0;
    const double kind = between(0, 1), step = between(iterative_ ? 3 : 1.8, 3.2) /
                                              (offsets_ == Offsets::alternating ? 2 : 1);
    const bool one_sided = offsets_ == Offsets::steady || offsets_ == Offsets::swinging ||
                           offsets_ == Offsets::jittered;
    const bool needs_turn = one_sided && reach_ > 0.9 * narrow_;
    arc_ = kind < 0.55   ? 360
           : kind < 0.62 ? between(361, 500)
           : kind < 0.92 ? between(184 + 2 * fan, 350)
                         : between(100, 200);
    if (arc_ < 360 && (needs_turn || arc_ < 184 + 2 * fan)) draw_.sound = false;
    std::vector<double>& angles = circle_.angles_deg =
        even_angles_deg(static_cast<int>(arc_ / step), arc_);
    tell("arc {:.1f}, step {:.1f}", arc_, step);

    if (arc_ == 360 && chance(0.45)) open_gaps(needs_turn, fan, step);
    if (chance(0.15)) {
      for (double& angle : angles) angle += between(-0.3, 0.3) * step;
      tell("uneven");
    }
    const double start = between(-180, 180), direction = sign();
    for (double& angle : angles) angle = start + direction * angle;
  }

  void choose_exposure() {
    exposure_.rays_per_side = 2;
    if (chance(0.5)) return;
    exposure_ = {.i0 = between(20'000, 30'000),
                 .photons = chance(0.6) ? between(3e5, 1e6) : 0,
                 .seed = random_(),
                 .rays_per_side = 2};
    tell("counts, {:.0f} photons", exposure_.photons);
  }

  void choose_method() {
    set("threads", "1");
    if (iterative_) {
      const bool sart = chance(0.75);
      set("method", sart ? "sart" : "cgls");
      set("iterations", sart ? "4" : "12");
      if (chance(0.2)) set("start", "fdk");
    }
    if (chance(0.3)) set("window", chance(0.5) ? "hann" : "shepp-logan");
    if (chance(0.1)) set("extend-rows", "true");
    if (circle_.rows >= 8 && chance(0.1)) {
      set("bin", "1,2");
      draw_.row_mm *= 2;
    }
  }

  void choose_grid() {
    if (chance(0.15)) {
      draw_.axis_shift = {between(-20, 20), between(-20, 20), between(-3, 3)};
      if (circle_.rows > 1 && chance(0.3)) draw_.axis_lean = radians(sign() * between(1, 5));
      tell("axis at {:.1f}, {:.1f}, {:.1f}, lean {:.1f}", draw_.axis_shift.x, draw_.axis_shift.y,
           draw_.axis_shift.z, degrees(draw_.axis_lean));
      // Nothing tells a parallel beam's axis from a detector that swings with the turn.
      if (offsets_ != Offsets::steady && circle_.beam == Beam::parallel) draw_.sound = false;
      return;
    }
    if (chance(0.5)) return;
    const double voxel = between(0.6, 2);
    const double slice = std::min(chance(0.5) ? voxel : between(0.5, 4),
                                  0.5 * circle_.rows * circle_.pixel_mm[1] / circle_.pixel_mm[0]);
    set("spacing",
        fmt::format("{:.3f},{:.3f},{:.3f}", voxel, chance(0.8) ? voxel : between(0.8, 1.6), slice));
    if (chance(0.6))
      set("size",
          fmt::format("{},{},{}", whole(24, 64), whole(24, 64),
                      circle_.rows == 1 ? 1 : 2 * whole(0, 2) + (slice < 1.2 ? whole(1, 2) : 1)));
  }

  Geometry placed(CircularScan circle, double extra_offset) {
    std::mt19937_64 jitter(1);
    std::vector<double> angles = circle.angles_deg;
    Geometry geometry{circle.beam, circle.columns, circle.rows};
    for (int sweep = 0; sweep < (offsets_ == Offsets::sweeps ? 2 : 1); ++sweep) {
      for (std::size_t view = 0; view < angles.size(); ++view) {
        const std::array sides{1.0, 1.0 - 2 * sweep, view % 2 == 0 ? 1.0 : -1.0,
                               std::sin(2 * radians(angles[view])),
                               static_cast<double>(jitter() % 201) / 100 - 1};
        circle.angles_deg = {angles[view]};
        circle.axis_offset_px = offset_ * sides[static_cast<int>(offsets_)] + extra_offset;
        geometry.views.push_back(circular_geometry(circle).views.front());
      }
    }
    return geometry;
  }

  /// The geometry that the user states.
  Geometry with_mishap() {
    CircularScan stated = circle_;
    double extra_offset = 0;
    if (offsets_ == Offsets::steady && std::abs(offset_) < 0.2 * circle_.columns && arc_ >= 230 &&
        chance(0.3)) {
      draw_.sound = false;
      const int kind = whole(0, 3);
      const double factor = kind == 1 ? 1 + sign() * between(0.05, 0.3)
                            : kind == 2 && circle_.beam == Beam::cone ? -1
                                                                      : 1;
      if (kind == 0) extra_offset = sign() * between(3, 8);
      // The wrong direction mirrors the volume, which no scan can show; about this line it stays.
      const double pivot =
          kind == 1 ? (stated.angles_deg.front() + stated.angles_deg.back()) / 2 : 0;
      for (double& angle : stated.angles_deg) angle = pivot + factor * (angle - pivot);
      if (kind == 3 && exposure_.i0 > 0)
        set("i0", fmt::format("{:.0f}", exposure_.i0 * (1 + sign() * between(0.1, 0.4))));
      tell("mishap: arc times {:.2f}, axis off by {:.1f}", factor, extra_offset);
    }
    return placed(stated, extra_offset);
  }

  void make_scan() {
    draw_.scan = simulated_scan(draw_.phantom, placed(circle_, 0), exposure_);
    draw_.scan.geometry = with_mishap();
    const auto lean = [&](Vec3 vector) { return rotated(vector, {1, 0, 0}, draw_.axis_lean); };
    for (View& view : draw_.scan.geometry->views) {
      view = {lean(view.source) + (circle_.beam == Beam::cone ? draw_.axis_shift : Vec3{}),
              lean(view.detector_centre) + draw_.axis_shift, lean(view.column_step),
              lean(view.row_step)};
    }
  }

  std::mt19937_64 random_;
  Draw draw_;
  CircularScan circle_;
  Exposure exposure_;
  bool iterative_ = false;
  Offsets offsets_ = Offsets::steady;
  double offset_ = 0, narrow_ = 0, reach_ = 0, arc_ = 0;
};

}  // namespace

Draw draw(std::uint64_t seed) { return Drawer(seed).result(); }

}  // namespace feldspar::testing
