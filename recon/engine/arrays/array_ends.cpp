#include "recon/engine/arrays/array_ends.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "recon/base/error.h"
#include "recon/cuda/arrays/card_rows.h"

namespace feldspar {
namespace {

void copy_rows(const ArrayView& from, const ArrayView& to) {
  if (from.card >= 0 || to.card >= 0) return copy_plane(from, to);
  for (std::int64_t row = 0; row < from.rows; ++row)
    std::copy_n(from.row(0, row), from.columns, to.row(0, row));
}

ArrayView on_host(const ArrayView& shape, float* values) {
  ArrayView array = shape.dense_at(values);
  array.card = -1;
  return array;
}

class ArraySource final : public ProjectionSource {
 public:
  explicit ArraySource(const ArrayView& views) : views_(views) {}

  StackLayout layout() const override {
    return {static_cast<int>(views_.columns), static_cast<int>(views_.rows),
            static_cast<int>(views_.planes)};
  }
  Access access() const override { return views_.card < 0 ? Access::memory : Access::rows; }
  void read(int view, RowRange rows, std::span<std::byte> out) const override {
    ArrayView part = views_;
    part.data = views_.row(view, rows.first);
    part.rows = rows.count;
    copy_rows(part, on_host(part, reinterpret_cast<float*>(out.data())));
  }
  std::string name(int view) const override { return fmt::format("view {}", view); }

 private:
  ArrayView views_;
};

class ArraySink final : public VolumeSink {
 public:
  explicit ArraySink(const ArrayView& volume) : volume_(volume) {}

  void begin(const Grid& grid) override { require_shape(volume_, grid); }
  void write(const Box& box, std::span<const float> values) override {
    ArrayView part = volume_;
    part.columns = box.size[0];
    part.rows = box.size[1];
    for (std::int64_t k = 0; k < box.size[2]; ++k) {
      part.data = volume_.row(box.first[2] + k, box.first[1]) + box.first[0];
      copy_rows(on_host(part, const_cast<float*>(&values[k * part.rows * part.columns])), part);
    }
  }
  void commit() override {
    if (volume_.card >= 0) wait_for_card(volume_);
  }

 private:
  ArrayView volume_;
};

}  // namespace

std::shared_ptr<const ProjectionSource> array_source(const ArrayView& views) {
  if (views.card >= 0) wait_for_card(views);
  return std::make_shared<ArraySource>(views);
}

std::unique_ptr<VolumeSink> array_sink(const ArrayView& volume) {
  if (volume.card >= 0) wait_for_card(volume);
  return std::make_unique<ArraySink>(volume);
}

void require_shape(const ArrayView& array, std::string_view name, const Index3& slowest_first,
                   std::string_view axes) {
  const Index3 shape{array.planes, array.rows, array.columns};
  if (shape == slowest_first) return;
  throw input_error(fmt::format("The array of the {} has the shape ({}), but must have ({}).", name,
                                fmt::join(shape, ", "), fmt::join(slowest_first, ", ")),
                    fmt::format("Its axes are ({}).", axes));
}

void require_shape(const ArrayView& volume, const Grid& grid) {
  require_shape(volume, "volume", {grid.size[2], grid.size[1], grid.size[0]}, "z, y, x");
}

}  // namespace feldspar
