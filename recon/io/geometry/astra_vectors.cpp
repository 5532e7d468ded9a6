#include <algorithm>

#include "recon/io/geometry/view_tables.h"
#include "recon/io/text/text_table.h"

namespace feldspar {
namespace {

// ASTRA's frame and order of vectors are the scanner frame's and View's.
constexpr std::array vectors{&View::source, &View::detector_centre, &View::column_step,
                             &View::row_step};

}  // namespace

Geometry read_astra_vectors(const fs::path& file) {
  const TextTable table(file);
  if (table.number_columns().size() != 3 * vectors.size()) {
    throw bad_file(file,
                   fmt::format("has {} numbers a line, where ASTRA's vectors have 12",
                               table.number_columns().size()),
                   "Give source, detector centre, column step and row step of each view.");
  }
  Geometry geometry{.views = std::vector<View>(table.rows())};
  for (int index = 0; index < 12; ++index) {
    const std::vector<double> values = table.column(table.number_columns()[index]);
    for (std::size_t view = 0; view < values.size(); ++view) {
      (geometry.views[view].*vectors[index / 3])[index % 3] = values[view];
    }
  }
  const auto is_direction = [](const View& view) {
    return std::abs(length(view.source) - 1) < 1e-4;
  };
  if (std::ranges::all_of(geometry.views, is_direction)) geometry.beam = Beam::parallel;
  return geometry;
}

void write_astra_vectors(const fs::path& file, const Geometry& geometry) {
  const bool cone = geometry.beam == Beam::cone;
  std::string text = fmt::format(
      "# ASTRA {} in mm for {} columns and {} rows: {}, detector centre, column step, row step\n",
      cone ? "cone_vec" : "parallel3d_vec", geometry.columns, geometry.rows,
      cone ? "source" : "ray");
  for (const View& view : geometry.views) {
    for (const auto vector : vectors) {
      const Vec3 p = view.*vector;
      text += fmt::format("{:.12g} {:.12g} {:.12g} ", p.x + 0.0, p.y + 0.0, p.z + 0.0);
    }
    text.back() = '\n';
  }
  replace_file(file, text);
}

}  // namespace feldspar
