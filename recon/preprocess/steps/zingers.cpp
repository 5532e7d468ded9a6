#include <array>
#include <cmath>
#include <optional>

#include "recon/options/option_binding.h"
#include "recon/preprocess/projection_step.h"
#include "recon/preprocess/row_kernels.h"
#include "recon/scan/source_filter.h"
#include "recon/scan/thread_buffer.h"

namespace feldspar {
namespace {

/// Gives a pixel the median of its eight neighbours if it is `percent` brighter than seven of them.
/// Specks of one or two pixels go; a bright line, such as a crack, stays.
class ZingerFilter final : public SourceFilter {
 public:
  ZingerFilter(SharedSource source, InputKind kind, double percent)
      : SourceFilter(std::move(source), "zingers") {
    if (kind == InputKind::line_integrals) {
      glare_.sign = -1;
      glare_.margin = static_cast<float>(std::log1p(percent / 100));
    } else {
      glare_.factor = static_cast<float>(1 + percent / 100);
    }
  }

  void filter(int view, RowRange rows, std::span<std::byte> out) const override {
    const RowRange held = with_halo(rows, 1);
    const bool in_place = held == rows;
    const ThreadBuffer buffer(in_place ? 0 : held.count * stored().row_bytes());
    const std::span<std::byte> bytes = in_place ? out : buffer.bytes();
    source().read(view, held, bytes);
    with_pixels(stored().type, out, [&]<typename Pixel>(std::span<Pixel> pixels) {
      const int columns = stored().columns;
      const auto row_at = [&](int row) {
        return &as_pixels<Pixel>(
            bytes)[static_cast<std::size_t>(inside(row, stored().rows) - held.first) * columns];
      };
      // Every pixel is judged by its neighbours as they were stored, so these are changed last.
      std::vector<std::pair<Pixel*, Pixel>> changes;
      for (int row = rows.first; row < rows.end(); ++row, pixels = pixels.subspan(columns)) {
        const ThreeRows<Pixel> around{row_at(row - 1), row_at(row), row_at(row + 1), columns};
        if (!in_place) std::copy_n(around.own, columns, pixels.begin());
        for (int column = 0; column < columns; column = next_glare(glare_, around, column + 1)) {
          if (const std::optional<float> median = replacement(around, column))
            changes.emplace_back(&pixels[column], static_cast<Pixel>(*median));
        }
      }
      for (const auto& [pixel, value] : changes) *pixel = value;
    });
  }

 private:
  /// The image's edge is a mirror.
  static int inside(int index, int count) {
    return std::clamp(index < 0 ? 1 : (index < count ? index : count - 2), 0, count - 1);
  }

  template <typename Pixel>
  std::optional<float> replacement(const ThreeRows<Pixel>& rows, int column) const {
    const float value = rows.own[column];
    const auto neighbour = [&](const Pixel* row, int step) -> float {
      return row[inside(column + step, rows.columns)];
    };
    const float left = neighbour(rows.own, -1), right = neighbour(rows.own, 1);
    if (!glare_.outshines(value, left) && !glare_.outshines(value, right)) return std::nullopt;
    std::array ring{
        neighbour(rows.above, -1), neighbour(rows.above, 0), neighbour(rows.above, 1), left, right,
        neighbour(rows.below, -1), neighbour(rows.below, 0), neighbour(rows.below, 1)};
    const auto darker = std::ranges::partition(ring, [&](float other) {
                          return glare_.outshines(value, other);
                        }).begin();
    if (darker - ring.begin() < 7) return std::nullopt;
    std::nth_element(ring.begin(), ring.begin() + 3, darker);
    return ring[3];
  }

  Glare glare_;
};

struct ZingerOptions {
  double percent = 0;

  bool operator==(const ZingerOptions&) const = default;
};

void remove_zingers(Job& job, const Scan& /*scan*/) {
  const double percent = job.options.of<ZingerOptions>().percent;
  for (auto* images : {&job.projections, &job.flats, &job.late_flats}) {
    if (!*images || percent <= 0) continue;
    *images = std::make_shared<ZingerFilter>(*images, job.facts.input_kind->value, percent);
  }
}

}  // namespace

ProjectionStep zinger_step() {
  return {.phase = ProjectionStep::Phase::stored,
          .options = in_group("corrections",
                              {option(&ZingerOptions::percent, "zingers", "Zingers",
                                      "Replaces specks that are this much brighter than their "
                                      "surroundings in one view. 20 suits most scans; 0 is off.",
                                      {.unit = "%", .minimum = 0, .maximum = 200})}),
          .wrap = remove_zingers};
}

}  // namespace feldspar
