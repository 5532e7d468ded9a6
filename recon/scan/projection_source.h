#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace feldspar {

/// 8-bit pixels are widened to u16 with their values unchanged; all other types become f32.
enum class PixelType { u16, f32 };

constexpr std::size_t pixel_bytes(PixelType type) { return type == PixelType::u16 ? 2 : 4; }

struct RowRange {
  int first = 0;
  int count = 0;

  int end() const { return first + count; }
  bool operator==(const RowRange&) const = default;
};

struct ViewRange {
  int first = 0;
  int count = 0;

  int end() const { return first + count; }
};

struct StackLayout {
  int columns = 0;
  int rows = 0;
  int views = 0;
  PixelType type = PixelType::f32;
  /// The largest value that the files' integer pixels can hold; 0 for floating-point files.
  double full_scale = 0;

  std::size_t row_bytes() const { return pixel_bytes(type) * columns; }
  bool operator==(const StackLayout&) const = default;
};

/// What reading a few rows costs.
enum class Access { memory, rows, whole_images };

/// Gives any rows of any view, as stored, to any number of threads at once.
class ProjectionSource {
 public:
  virtual ~ProjectionSource() = default;

  virtual StackLayout layout() const = 0;
  virtual Access access() const = 0;
  /// Fills `out`, which holds rows.count * layout().row_bytes() bytes.
  virtual void read(int view, RowRange rows, std::span<std::byte> out) const = 0;
  /// Where a view comes from, for messages: a file name, as a rule.
  virtual std::string name(int view) const = 0;
};

struct Image {
  int columns = 0;
  int rows = 0;
  std::vector<float> pixels;

  float at(int column, int row) const {
    return pixels[static_cast<std::size_t>(row) * columns + column];
  }
  bool empty() const { return pixels.empty(); }
};

Image read_rows(const ProjectionSource& source, int view, RowRange rows);
/// Those rows alone, one under the other. An image that must be decoded whole is decoded once.
Image read_chosen_rows(const ProjectionSource& source, int view, std::span<const int> rows);
Image read_image(const ProjectionSource& source, int view);

}  // namespace feldspar
