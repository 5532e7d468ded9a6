#include "recon/mend/bench.h"

#include <algorithm>
#include <numeric>

#include "recon/base/error.h"
#include "recon/base/parallel.h"
#include "recon/base/statistics.h"
#include "recon/catalogue/option_table.h"
#include "recon/methods/field_mask.h"
#include "recon/methods/iterative/problem.h"
#include "recon/volume/slicing.h"

namespace feldspar {
namespace {

class ViewsSource final : public ProjectionSource {
 public:
  explicit ViewsSource(const Views& views)
      : views_(views),
        layout_{views.front().columns, views.front().rows, static_cast<int>(views.size())} {}

  StackLayout layout() const override { return layout_; }
  Access access() const override { return Access::memory; }
  void read(int view, RowRange rows, std::span<std::byte> out) const override {
    std::ranges::copy(
        std::as_bytes(std::span(views_[view].pixels))
            .subspan(rows.first * layout_.row_bytes(), rows.count * layout_.row_bytes()),
        out.begin());
  }
  std::string name(int view) const override { return fmt::format("view {}", view); }

 private:
  const Views& views_;
  StackLayout layout_;
};

BlockSize block_for(const Job& job, double views, const Smallness& smallness) {
  const Geometry& geometry = job.geometry;
  const Index3 size = [&] {
    const double pitch_mm =
        length(geometry.views.front().column_step) *
        (geometry.beam == Beam::cone
             ? job.facts.source_to_axis_mm->value / job.facts.source_to_detector_mm->value
             : 1);
    const std::int64_t side = std::llround(2 * job.coverage.field_radius_mm / pitch_mm);
    return Index3{
        side, side,
        std::llround((job.coverage.field_top_mm - job.coverage.field_bottom_mm) / pitch_mm)};
  }();
  for (int factor = 1;; ++factor) {
    const BlockSize block{factor, std::clamp(geometry.rows / 4, 1, factor)};
    const double pixels = views * geometry.columns * geometry.rows / block[0] / block[1];
    const double voxels = 1.0 * size[0] * size[1] * size[2] / block[0] / block[0] / block[1];
    if (geometry.columns < 48 * (factor + 1) ||
        (geometry.columns <= factor * smallness.most_columns &&
         std::max(pixels, voxels) <= static_cast<double>(smallness.most_pixels)))
      return block;
  }
}

}  // namespace

SmallScan::SmallScan(const Job& job, const Job& corrected, const Survey& survey,
                     Smallness smallness, Bench bench)
    : bench_(std::move(bench)),
      wider_radius_mm_(job.object_radius_mm > 0 ? modelled_radius_mm(job, 0.4) : 0) {
  const auto all = static_cast<int>(job.geometry.views.size());
  const int a_turn = job.coverage.relay ? static_cast<int>(2 * pi / job.coverage.step_rad) : all;
  const int stride = std::max(1, a_turn / smallness.most_views), count = 1 + (all - 1) / stride;
  const BlockSize block = block_for(job, count, smallness);
  Views views(count);
  const Intensity intensity(corrected, survey);
  parallel_for(count, [&](std::int64_t place) {
    throw_if_stopped(bench_.stop);
    const int view = static_cast<int>(place) * stride;
    views[place] = block_means(
        intensity.line_integrals(read_image(*corrected.projections, view), view), block);
  });
  views_ = std::make_shared<Views>(std::move(views));

  for (const OptionSpec& spec : option_table()) {
    if (spec.group == "machine" || spec.name == "short-scan-gap" || spec.name == "offset-detector")
      spec.store(options_, spec.get(job.options));
  }
  options_ = with_options(options_, {{"method", "fdk"},
                                     {"extend-rows", truncated()},
                                     {"stage-errors", "0"},
                                     {"detailed-profile", false}});
  Geometry geometry = job.geometry;
  geometry.views.clear();
  const std::vector<double>& poses = corrected.options.of<Mending>().motion.values;
  for (int view = 0; view < all; view += stride) {
    geometry.views.push_back(job.geometry.views[view]);
    if (poses.size() > 1)
      std::copy_n(&poses[std::size_t{pose_numbers} * job.kept_views[view]], pose_numbers,
                  std::back_inserter(options_.edit<Mending>().motion.values));
  }
  take(std::move(geometry), block);
}

void SmallScan::take(Geometry geometry, BlockSize block) {
  const Image& first = views().front();
  for (View& view : geometry.views) {
    view = recentred(geometry, view, (first.columns * block[0] - 1) / 2.0,
                     (first.rows * block[1] - 1) / 2.0);
    view.column_step = block[0] * view.column_step;
    view.row_step = block[1] * view.row_step;
  }
  geometry.columns = first.columns;
  geometry.rows = first.rows;
  block_ = {block_[0] * block[0], block_[1] * block[1]};
  scan_ = {.path = "a trial copy of the scan",
           .facts = {.input_kind = Sourced<InputKind>{InputKind::line_integrals}},
           .geometry = std::move(geometry)};
  const Job job = make_job(scan_of(views()), options_);
  coverage_ = job.coverage;
  const CircularScan circle = nearest_circular_scan(job.geometry);
  const bool cone = circle.beam == Beam::cone;
  const double scale = cone ? circle.source_to_axis_mm / circle.source_to_detector_mm : 1;
  const Vec3 spacing = scale * Vec3{circle.pixel_mm[0], circle.pixel_mm[0], circle.pixel_mm[1]};
  const double beyond =
      cone ? circle.rows * coverage_.field_radius_mm / circle.source_to_axis_mm : 0;
  const std::int64_t side = std::llround(2 * coverage_.field_radius_mm / spacing.x);
  grid_ = centred_grid(
      {side, side,
       std::llround((coverage_.field_top_mm - coverage_.field_bottom_mm) / spacing.z + beyond) + 4},
      spacing);
  grid_.origin.z += (coverage_.field_top_mm + coverage_.field_bottom_mm) / 2;
}

SmallScan SmallScan::halved() const {
  SmallScan half = *this;
  const BlockSize block{2, geometry().rows >= 16 ? 2 : 1};
  Views smaller(views().size());
  parallel_for(std::ssize(smaller),
               [&](std::int64_t view) { smaller[view] = block_means(views()[view], block); });
  half.views_ = std::make_shared<Views>(std::move(smaller));
  half.take(geometry(), block);
  return half;
}

Scan SmallScan::scan_of(const Views& views) const {
  Scan scan = scan_;
  scan.projections = std::make_shared<ViewsSource>(views);
  return scan;
}

Volume SmallScan::whole_volume(const Views& views) const {
  Options options = options_;
  set_grid(options, grid_);
  Volume volume = std::move(*bench_.reconstruct(scan_of(views), options));
  fill_past_ends(volume);
  return volume;
}

Volume SmallScan::wider_volume(const Views& views) const {
  // The limit bounds the memory.
  const double beyond = std::clamp(wider_radius_mm_ / coverage_.field_radius_mm - 1, 0.0, 0.5);
  const std::int64_t rim = std::llround(beyond * coverage_.field_radius_mm / grid_.spacing.x);
  const auto [columns, rows, slices] = grid_.size;
  Options options = options_;
  options.mask = false;
  set_grid(options, grid_of(grid_, {{-rim, -rim, 0}, {columns + 2 * rim, rows + 2 * rim, slices}}));
  Volume volume = mapped(*bench_.reconstruct(scan_of(views), options), [&](float value, Vec3 at) {
    const double radius = std::min(std::hypot(at.x, at.y), coverage_.field_radius_mm);
    return at.z >= coverage_.field_bottom_mm + coverage_.bottom_slope * radius &&
                   at.z <= coverage_.field_top_mm - coverage_.top_slope * radius
               ? value
               : 0;
  });
  fill_past_ends(volume);
  return volume;
}

Image SmallScan::slice(const Views& views, std::int64_t k) const {
  Options options = options_;
  set_grid(options, grid_of(grid_, {{0, 0, k}, {grid_.size[0], grid_.size[1], 1}}));
  return slice_of(*bench_.reconstruct(scan_of(views), options), 0);
}

Views SmallScan::projected(const Volume& volume) const {
  Views computed(views().size());
  bench_.project(volume, scan_of(views()), options_, {.take = [&](const ProjectedView& view) {
                   computed[view.index] = {
                       view.columns, view.rows, {view.computed.begin(), view.computed.end()}};
                 }});
  return computed;
}

float main_value(std::span<const float> voxels) {
  std::vector<float> values;
  const std::size_t stride = 2 * (voxels.size() / 400'000) + 1;
  for (std::size_t at = 0; at < voxels.size(); at += stride) {
    if (voxels[at] > 0) values.push_back(voxels[at]);
  }
  if (values.empty()) return 0;
  // By mass, so that air does not count; and below the middle, as metal may hold much of it.
  std::ranges::sort(values);
  double left = 0.35 * std::accumulate(values.begin(), values.end(), 0.0);
  return *std::ranges::find_if(values, [&](float value) { return (left -= value) <= 0; });
}

std::optional<double> unevenness(const Image& slice) {
  const Image smooth = smoothed(slice, 1.5);
  const float level = main_value(smooth.pixels);
  Image inside = smooth;
  for (float& value : inside.pixels) value = value > 0.65F * level && value < 1.5F * level ? 1 : 0;
  inside = smoothed(inside, 2);
  const Image smoother = smoothed(slice, 2.5);
  std::vector<float> values;
  for (std::size_t at = 0; at < inside.pixels.size(); ++at) {
    if (inside.pixels[at] > 0.995F) values.push_back(smoother.pixels[at]);
  }
  if (values.size() < 200) return std::nullopt;
  const float middle = quantile(values, 0.5);
  for (float& value : values) value = std::abs(value - middle);
  return quantile(values, 0.75) / middle;
}

Image slice_of(const Volume& volume, std::int64_t k) {
  const Index3& size = volume.grid().size;
  const std::span<const float> voxels =
      volume.voxels().subspan(volume.offset(0, 0, k), size[0] * size[1]);
  return {static_cast<int>(size[0]), static_cast<int>(size[1]), {voxels.begin(), voxels.end()}};
}

Volume mapped(const Volume& volume, const std::function<float(float, Vec3)>& change) {
  const Grid& grid = volume.grid();
  Volume result(grid);
  parallel_for(grid.size[1] * grid.size[2], [&](std::int64_t row) {
    const std::int64_t k = row / grid.size[1];
    const Vec3 first = grid.position(0, row % grid.size[1], k), step = grid.step(0);
    for (std::int64_t i = 0, at = row * grid.size[0]; i < grid.size[0]; ++i, ++at)
      result.voxels()[at] = change(volume.voxels()[at], first + i * step);
  });
  return result;
}

Views combined(const Views& first, const Views& second,
               const std::function<float(float, float)>& combine) {
  Views result = first;
  parallel_for(std::ssize(result), [&](std::int64_t view) {
    std::ranges::transform(first[view].pixels, second[view].pixels, result[view].pixels.begin(),
                           combine);
  });
  return result;
}

Volume blurred(const Volume& volume, double sigma_voxels) {
  const Index3& size = volume.grid().size;
  Volume result(volume.grid());
  parallel_for(size[2], [&](std::int64_t k) {
    std::ranges::copy(smoothed(slice_of(volume, k), sigma_voxels).pixels,
                      &result.voxels()[result.offset(0, 0, k)]);
  });
  parallel_for(size[1], [&](std::int64_t j) {
    Image sheet{static_cast<int>(size[0]), static_cast<int>(size[2])};
    for (std::int64_t k = 0; k < size[2]; ++k)
      std::copy_n(&result.voxels()[result.offset(0, j, k)], size[0],
                  std::back_inserter(sheet.pixels));
    sheet = smoothed_and_transposed(transposed(sheet), {1, sigma_voxels});
    for (std::int64_t k = 0; k < size[2]; ++k)
      std::copy_n(&sheet.pixels[k * size[0]], size[0], &result.voxels()[result.offset(0, j, k)]);
  });
  return result;
}

}  // namespace feldspar
