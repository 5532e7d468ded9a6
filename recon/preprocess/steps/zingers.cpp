#include <array>
#include <cmath>

#include "recon/options/option_binding.h"
#include "recon/preprocess/projection_step.h"
#include "recon/preprocess/row_kernels.h"
#include "recon/scan/source_filter.h"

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
    const Image image = read_rows(source(), view, held);
    with_pixels(stored().type, out, [&]<typename Pixel>(std::span<Pixel> pixels) {
      const std::size_t columns = image.columns;
      for (int row = rows.first - held.first; row < rows.end() - held.first; ++row) {
        const std::span values = std::span(image.pixels).subspan(row * columns, columns);
        std::ranges::transform(values, pixels.begin(),
                               [](float value) { return static_cast<Pixel>(value); });
        for (int column = 0; column < image.columns;
             column = next_glare(glare_, values, column + 1))
          pixels[column] = static_cast<Pixel>(cleaned(image, column, row));
        pixels = pixels.subspan(columns);
      }
    });
  }

 private:
  /// The image's edge is a mirror.
  static int inside(int index, int count) {
    return std::clamp(index < 0 ? 1 : (index < count ? index : count - 2), 0, count - 1);
  }

  float cleaned(const Image& image, int column, int row) const {
    const float value = image.at(column, row);
    const auto neighbour = [&](int right, int down) {
      return image.at(inside(column + right, image.columns), inside(row + down, image.rows));
    };
    if (!glare_.outshines(value, neighbour(-1, 0)) && !glare_.outshines(value, neighbour(1, 0)))
      return value;
    std::array ring{neighbour(-1, -1), neighbour(0, -1), neighbour(1, -1), neighbour(-1, 0),
                    neighbour(1, 0),   neighbour(-1, 1), neighbour(0, 1),  neighbour(1, 1)};
    const auto darker = std::ranges::partition(ring, [&](float other) {
                          return glare_.outshines(value, other);
                        }).begin();
    if (darker - ring.begin() < 7) return value;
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
