#include <algorithm>
#include <cmath>
#include <cstring>

#include "recon/base/parallel.h"
#include "recon/base/size_limits.h"
#include "recon/catalogue/option_table.h"
#include "recon/io/geometry/placement.h"
#include "recon/io/open_scan.h"
#include "recon/run/alignment_report.h"
#include "recon/run/inspection.h"
#include "sdk/internals.h"

namespace feldspar::v1 {
namespace {

/// The caller's own pixels.
class BorrowedSource final : public ProjectionSource {
 public:
  /// `noun` names one image in messages.
  BorrowedSource(const Images& images, std::string noun)
      : bytes_(std::visit([](auto pixels) { return std::as_bytes(pixels); }, images.pixels)),
        noun_(std::move(noun)) {
    const bool floats = std::holds_alternative<std::span<const float>>(images.pixels);
    layout_ = {.columns = images.columns,
               .rows = images.rows,
               .type = floats ? PixelType::f32 : PixelType::u16,
               .full_scale = floats ? 0.0 : 65'535.0};
    layout_.views = count_images();
  }

  StackLayout layout() const override { return layout_; }
  Access access() const override { return Access::memory; }
  void read(int view, RowRange rows, std::span<std::byte> out) const override {
    const std::size_t first_row = static_cast<std::size_t>(view) * layout_.rows + rows.first;
    std::memcpy(out.data(), &bytes_[first_row * layout_.row_bytes()], out.size());
  }
  std::string name(int view) const override { return fmt::format("{} {}", noun_, view); }

 private:
  int count_images() const {
    const auto pixels = static_cast<std::int64_t>(bytes_.size() / pixel_bytes(layout_.type));
    const std::int64_t each = std::int64_t{layout_.columns} * layout_.rows;
    if (std::min(layout_.columns, layout_.rows) < 1 || pixels == 0 || pixels % each != 0 ||
        pixels / each > max_views) {
      throw input_error(fmt::format("{} pixels do not make 1 to {} whole {}s of {} × {}.", pixels,
                                    max_views, noun_, layout_.columns, layout_.rows),
                        "Check the columns, the rows and the length of the array.");
    }
    return static_cast<int>(pixels / each);
  }

  std::span<const std::byte> bytes_;
  std::string noun_;
  StackLayout layout_;
};

feldspar::Scan scan_in_memory(std::shared_ptr<const ProjectionSource> images) {
  return {.format = "arrays in memory", .projections = std::move(images)};
}

}  // namespace

Scan Internals::wrap(Scan::State state) {
  return Scan(std::make_shared<const Scan::State>(std::move(state)));
}

Request Internals::request(const Scan& scan, const Options& options) {
  const Scan::State& state = *scan.state_;
  Request request{.scan = state.scan, .recipe = state.recipe, .saves_recipe = false};
  apply(options, request.recipe);
  const feldspar::Options& wanted = request.recipe.options;
  const OptionSpec* changed = changed_since_opening(state.scan, state.recipe.options, wanted);
  if (changed != nullptr && !state.recipe.scan.empty()) {
    request.scan = open_scan(request.recipe.scan, wanted);
  } else if (changed != nullptr) {
    throw input_error(
        fmt::format("The option {} is for a scan in files, not one in memory.", changed->name),
        "Give angles, views, flat and dark fields to the Scan, as arrays.");
  }
  apply_preset(options, request.scan, request.recipe);
  if (state.flats) {
    request.scan.flats = state.flats;
    request.scan.late_flats = nullptr;
  }
  if (state.darks) request.scan.darks = state.darks;
  return request;
}

Scan Scan::open(const std::filesystem::path& path, const Options& options) {
  return with_public_errors([&] {
    Recipe recipe = recipe_for(path);
    Internals::apply(options, recipe);
    feldspar::Scan scan = open_scan(recipe.scan, recipe.options);
    Internals::apply_preset(options, scan, recipe);
    return Internals::wrap({.recipe = recipe, .scan = std::move(scan)});
  });
}

Scan Scan::circular(const Images& projections, std::span<const double> angles_deg) {
  return with_public_errors([&] {
    feldspar::Scan scan = scan_in_memory(std::make_shared<BorrowedSource>(projections, "view"));
    if (!std::ranges::all_of(angles_deg, [](double angle) { return std::isfinite(angle); })) {
      throw input_error("An angle is not a finite number.", "Give every view's angle in degrees.");
    }
    if (!angles_deg.empty()) {
      require_views(scan, "The array of angles", angles_deg.size());
      scan.facts.angles_deg = as_read(std::vector(angles_deg.begin(), angles_deg.end()));
    }
    return Internals::wrap({.scan = std::move(scan)});
  });
}

Scan Internals::placed(std::shared_ptr<const ProjectionSource> images, const Geometry& geometry) {
  feldspar::Scan scan = scan_in_memory(std::move(images));
  scan.frame = geometry.state_->frame;
  place_views(scan, "The geometry", geometry.state_->geometry);
  return wrap({.scan = std::move(scan)});
}

Scan Scan::per_view(const Images& projections, std::span<const View> views, Beam beam) {
  return with_public_errors([&] {
    const auto images = std::make_shared<BorrowedSource>(projections, "view");
    require_views(scan_in_memory(images), "The geometry", views.size());
    return Internals::placed(
        images, Geometry::from_views(views, projections.columns, projections.rows, beam));
  });
}

Scan Scan::placed(const Images& projections, const Geometry& geometry) {
  return with_public_errors([&] {
    return Internals::placed(std::make_shared<BorrowedSource>(projections, "view"), geometry);
  });
}

std::string Scan::inspection_json(const Options& options) const {
  return with_public_errors([&] {
    const Request request = Internals::request(*this, options);
    return feldspar::inspection_json(request.scan, request.recipe.options);
  });
}

std::string Scan::alignment_json(const Options& options, const std::stop_token& stop) const {
  return with_public_errors([&] {
    const Request request = Internals::request(*this, options);
    const feldspar::Options& given = request.recipe.options;
    Alignment alignment;
    with_threads(allowed_threads(given.threads),
                 [&] { alignment = estimate_alignment(request.scan, given, stop); });
    return feldspar::alignment_json(alignment, given);
  });
}

Scan Scan::with_flats(const Images& flats) const {
  return with_public_errors([&] {
    State state = *state_;
    state.flats = std::make_shared<BorrowedSource>(flats, "flat field");
    return Internals::wrap(std::move(state));
  });
}

Scan Scan::with_darks(const Images& darks) const {
  return with_public_errors([&] {
    State state = *state_;
    state.darks = std::make_shared<BorrowedSource>(darks, "dark field");
    return Internals::wrap(std::move(state));
  });
}

}  // namespace feldspar::v1
