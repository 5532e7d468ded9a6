#include "recon/preprocess/steps/bad_pixels.h"

#include <fmt/format.h>

#include <optional>

#include "recon/base/large_buffer.h"
#include "recon/base/parallel.h"
#include "recon/base/statistics.h"
#include "recon/options/option_binding.h"
#include "recon/preprocess/projection_step.h"
#include "recon/preprocess/row_kernels.h"
#include "recon/scan/source_filter.h"

namespace feldspar {
namespace {

using Place = PixelRepair::Place;

// In line integrals. Milder errors of gain are left to the ring correction.
constexpr float suspect_error = 0.1F;
constexpr float certain_error = 2;
constexpr int reach = 8;
constexpr Place along_row{1, 0};
constexpr Place along_column{0, 1};

Place moved(Place from, Place direction, int steps) {
  return {from.column + steps * direction.column, from.row + steps * direction.row};
}

class Detector {
 public:
  Detector(const MeanView& view, const IntensityModel& model)
      : view_(view),
        columns_(view.mean.columns),
        rows_(view.mean.rows),
        buffer_(sizeof(float) * view.mean.pixels.size()),
        bad_(view.mean.pixels.size()) {
    parallel_for(rows_, [&](std::int64_t row) {
      const std::span values = integrals_.subspan(row * columns_, columns_);
      if (!measure_row(model, &view.mean.pixels[row * columns_], static_cast<int>(row),
                       values.data()))
        std::ranges::replace_if(values, std::not_fn(is_usable), unusable);
    });
    parallel_for(rows_, [&](std::int64_t row) {
      for (Place at{0, static_cast<int>(row)}; at.column < columns_; ++at.column)
        bad_[index(at)] = looks_bad(at) ? 1 : 0;
    });
    follow_stuck_lines();
  }

  /// Takes every pixel as bad that holds a bad one of `finer`, and no other.
  void adopt(const Detector& finer) {
    std::ranges::fill(bad_, 0);
    const int width = finer.columns_ / columns_, height = finer.rows_ / rows_;
    finer.each_bad([&](Place at) { bad_[index({at.column / width, at.row / height})] = 1; });
  }

  std::vector<PixelRepair> repairs() const {
    std::vector<PixelRepair> result;
    each_bad([&](Place at) {
      const Bridge level = bridge(at, along_row);
      const Bridge upright = bridge(at, along_column);
      const Bridge& shorter = upright.length < level.length ? upright : level;
      if (shorter.repair) result.push_back(*shorter.repair);
    });
    return result;
  }

 private:
  static constexpr float unusable = 1e20F;

  struct Bridge {
    std::optional<PixelRepair> repair;
    int length = 4 * reach;
  };

  std::size_t index(Place at) const {
    return static_cast<std::size_t>(at.row) * columns_ + at.column;
  }
  bool contains(Place at) const {
    return at.column >= 0 && at.column < columns_ && at.row >= 0 && at.row < rows_;
  }
  /// Past the image's edge, the pixel as far the other way.
  std::size_t neighbour(Place at, Place direction, int steps) const {
    for (const int signed_steps : {steps, -steps}) {
      const Place other = moved(at, direction, signed_steps);
      if (contains(other)) return index(other);
    }
    return index(at);
  }

  /// A median follows the object's edges, but not a line up to two pixels wide.
  float error_across(Place at, Place direction) const {
    std::array<float, 5> values{};
    for (int i = 0; i < 5; ++i) values[i] = integrals_[neighbour(at, direction, i - 2)];
    return values[2] - median_of_five(values);
  }

  bool frozen(std::size_t pixel) const {
    const float first = view_.first.pixels[pixel];
    return first == view_.later.pixels[pixel] &&
           std::abs(view_.mean.pixels[pixel] - first) <= 1e-4F * std::abs(first);
  }

  /// Settles nearly every pixel, far sooner than the medians would.
  bool like_its_neighbours(Place at) const {
    if (!contains({at.column - 1, at.row - 1}) || !contains({at.column + 1, at.row + 1}))
      return false;
    const auto step = [&](int right, int down) {
      return std::abs(integrals_[index({at.column + right, at.row + down})] -
                      integrals_[index(at)]);
    };
    return std::max({step(-1, 0), step(1, 0), step(0, -1), step(0, 1)}) < suspect_error;
  }

  template <typename Visit>
  void each_bad(const Visit& visit) const {
    for (auto bad = bad_.begin(); (bad = std::find(bad, bad_.end(), 1)) != bad_.end(); ++bad) {
      const std::ptrdiff_t pixel = bad - bad_.begin();
      visit(Place{static_cast<int>(pixel % columns_), static_cast<int>(pixel / columns_)});
    }
  }

  /// A line may be a foil, or a wire on the axis; but these flicker as their surroundings do.
  bool is_stuck(Place at, Place across) const {
    return frozen(index(at)) && !frozen(neighbour(at, across, 2)) &&
           !frozen(neighbour(at, across, -2));
  }

  /// A stuck line goes on where its value happens to be that of the object's mean shadow.
  void follow_stuck_lines() {
    each_bad([&](Place from) {
      if (!frozen(index(from))) return;
      for (const auto& [along, across] :
           {std::pair{along_row, along_column}, {along_column, along_row}}) {
        for (const int side : {-1, 1}) {
          for (Place at = moved(from, along, side);
               contains(at) && bad_[index(at)] == 0 && is_stuck(at, across);
               at = moved(at, along, side))
            bad_[index(at)] = 1;
        }
      }
    });
  }

  bool looks_bad(Place at) const {
    if (integrals_[index(at)] == unusable) return true;
    if (like_its_neighbours(at)) return false;
    const float in_row = error_across(at, along_row);
    const float in_column = error_across(at, along_column);
    const float error = std::max(std::abs(in_row), std::abs(in_column));
    if (error < suspect_error || error > unusable / 2) return false;
    const bool speck =
        std::min(in_row, in_column) > suspect_error || std::max(in_row, in_column) < -suspect_error;
    if (speck || error > certain_error) return true;
    return is_stuck(at, std::abs(in_row) > std::abs(in_column) ? along_row : along_column);
  }

  /// Signed steps to the nearest good pixel on one side; 0 if there is none within reach.
  int steps_to_good(Place at, Place direction, int side) const {
    for (int steps = side; std::abs(steps) <= reach; steps += side) {
      const Place other = moved(at, direction, steps);
      if (contains(other) && bad_[index(other)] == 0) return steps;
    }
    return 0;
  }

  Bridge bridge(Place at, Place direction) const {
    const int before = steps_to_good(at, direction, -1);
    const int after = steps_to_good(at, direction, 1);
    if (before == 0 && after == 0) return {};
    if (before == 0 || after == 0) {
      const Place only = moved(at, direction, before + after);
      return {PixelRepair{at, {only, only}}, 2 * reach + std::abs(before + after)};
    }
    return {PixelRepair{at,
                        {moved(at, direction, before), moved(at, direction, after)},
                        static_cast<float>(-before) / static_cast<float>(after - before)},
            after - before};
  }

  const MeanView& view_;
  int columns_, rows_;
  LargeBuffer buffer_;
  std::span<float> integrals_ = buffer_.as<float>();
  std::vector<std::uint8_t> bad_;
};

template <typename Value>
float bridged(const PixelRepair& repair, const Value& value_at) {
  return std::lerp(value_at(repair.good[0]), value_at(repair.good[1]), repair.second_share);
}

class RepairedSource final : public SourceFilter {
 public:
  RepairedSource(SharedSource source, std::vector<PixelRepair> repairs)
      : SourceFilter(std::move(source), "bad-pixels"), repairs_(std::move(repairs)) {}

  void filter(int view, RowRange rows, std::span<std::byte> out) const override {
    source().read(view, rows, out);
    const std::span repairs(from_row(rows.first), from_row(rows.end()));
    // Few repairs reach past the rows asked for, so as a rule nothing more is read.
    int top = rows.first;
    int end = rows.end();
    for (const PixelRepair& repair : repairs) {
      top = std::min(top, repair.good[0].row);
      end = std::max(end, repair.good[1].row + 1);
    }
    const Image above =
        top < rows.first ? read_rows(source(), view, {top, rows.first - top}) : Image{};
    const Image below =
        end > rows.end() ? read_rows(source(), view, {rows.end(), end - rows.end()}) : Image{};

    with_pixels(stored().type, out, [&]<typename Pixel>(std::span<Pixel> pixels) {
      const auto own = [&](Place at) -> Pixel& {
        return pixels[static_cast<std::size_t>(at.row - rows.first) * stored().columns + at.column];
      };
      const auto value_at = [&](Place at) -> float {
        if (at.row < rows.first) return above.at(at.column, at.row - top);
        return at.row < rows.end() ? own(at) : below.at(at.column, at.row - rows.end());
      };
      constexpr float rounding = std::is_integral_v<Pixel> ? 0.5F : 0;
      for (const PixelRepair& repair : repairs) {
        own(repair.bad) = static_cast<Pixel>(bridged(repair, value_at) + rounding);
      }
    });
  }

 private:
  std::vector<PixelRepair>::const_iterator from_row(int row) const {
    return std::ranges::lower_bound(repairs_, row, {},
                                    [](const auto& repair) { return repair.bad.row; });
  }

  std::vector<PixelRepair> repairs_;
};

struct BadPixelOptions {
  bool on = false;

  bool operator==(const BadPixelOptions&) const = default;
};

std::vector<PixelRepair> find_repairs(StepInput& input) {
  Detector detector(input.mean_view(), input.intensity().model());
  if (!input.job.unbinned) return detector.repairs();
  // In a binned pixel, a dead one is only a little darker and no longer stands still.
  Job unbinned = *input.job.unbinned;
  unbinned.facts = input.job.facts;
  const MeanView view =
      mean_view(*unbinned.projections, unbinned.facts.input_kind->value, false, input.stop);
  detector.adopt(Detector(view, Intensity(unbinned, survey_scan(unbinned, input.stop)).model()));
  return detector.repairs();
}

void repair_bad_pixels(StepInput& input) {
  Job& job = input.job;
  if (!job.options.of<BadPixelOptions>().on) return;
  const auto& repairs = input.measure([&] { return find_repairs(input); });
  input.tables.repairs = repairs;
  if (!repairs.empty())
    job.projections = std::make_shared<RepairedSource>(job.projections, repairs);
  job.measured_images = mean_view_images;
  job.notes.push_back(
      {Severity::info, "bad-pixels",
       fmt::format("Bad pixels filled from their neighbours: {}.", repairs.size())});
}

}  // namespace

Image repaired(Image image, const std::vector<PixelRepair>& repairs) {
  if (image.empty()) return image;
  for (const PixelRepair& repair : repairs) {
    image.pixels[static_cast<std::size_t>(repair.bad.row) * image.columns + repair.bad.column] =
        bridged(repair, [&](Place at) { return image.at(at.column, at.row); });
  }
  return image;
}

ProjectionStep bad_pixel_step() {
  return {
      .phase = ProjectionStep::Phase::calibration,
      .options = in_group("corrections", {option(&BadPixelOptions::on, "bad-pixels", "Bad pixels",
                                                 "Finds dead, hot and stuck pixels and lines, and "
                                                 "fills them from their neighbours.")}),
      .apply = repair_bad_pixels,
      .needs_all_views = true};
}

}  // namespace feldspar
