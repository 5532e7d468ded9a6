#include "recon/preprocess/steps/zingers.h"

#include <array>
#include <cmath>

namespace feldspar {
namespace {

class ZingerFilter final : public SourceFilter {
 public:
  ZingerFilter(SharedSource source, InputKind kind, double percent)
      : SourceFilter(std::move(source), "zingers") {
    if (kind == InputKind::line_integrals) {
      sign_ = -1;
      margin_ = static_cast<float>(std::log1p(percent / 100));
    } else {
      factor_ = static_cast<float>(1 + percent / 100);
    }
  }

  void filter(int view, RowRange rows, std::span<std::byte> out) const override {
    const RowRange held = with_halo(rows, 1);
    const Image image = read_rows(source(), view, held);
    with_pixels(stored().type, out, [&]<typename Pixel>(std::span<Pixel> pixels) {
      auto next = pixels.begin();
      for (int row = rows.first - held.first; row < rows.end() - held.first; ++row) {
        for (int column = 0; column < image.columns; ++column) {
          *next++ = static_cast<Pixel>(cleaned(image, column, row));
        }
      }
    });
  }

 private:
  bool outshines(float value, float other) const {
    return sign_ * value > sign_ * other * factor_ + margin_;
  }

  /// The image's edge is a mirror.
  static int inside(int index, int count) {
    return std::clamp(index < 0 ? 1 : (index < count ? index : count - 2), 0, count - 1);
  }

  float cleaned(const Image& image, int column, int row) const {
    const float value = image.at(column, row);
    const auto neighbour = [&](int right, int down) {
      return image.at(inside(column + right, image.columns), inside(row + down, image.rows));
    };
    if (!outshines(value, neighbour(-1, 0)) && !outshines(value, neighbour(1, 0))) return value;
    std::array ring{neighbour(-1, -1), neighbour(0, -1), neighbour(1, -1), neighbour(-1, 0),
                    neighbour(1, 0),   neighbour(-1, 1), neighbour(0, 1),  neighbour(1, 1)};
    const auto darker =
        std::ranges::partition(ring, [&](float other) { return outshines(value, other); }).begin();
    if (darker - ring.begin() < 7) return value;
    std::nth_element(ring.begin(), ring.begin() + 3, darker);
    return ring[3];
  }

  float sign_ = 1;
  float factor_ = 1;
  float margin_ = 0;
};

}  // namespace

SharedSource without_zingers(SharedSource source, InputKind kind, double percent) {
  if (!source || percent <= 0) return source;
  return std::make_shared<ZingerFilter>(std::move(source), kind, percent);
}

}  // namespace feldspar
