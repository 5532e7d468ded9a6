#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "recon/analysis/quality/report/qa_report.h"
#include "recon/volume/histogram.h"

namespace feldspar {

/// In points from the page's top left.
struct Area {
  double x = 0, y = 0, width = 0, height = 0;

  double right() const { return x + width; }
  double bottom() const { return y + height; }
};

struct Pen {
  std::uint32_t rgb = 0x1c2128;
  double width = 0.5;
};

struct Type {
  enum class Align { left, centre, right };

  double size = 8.5;
  bool bold = false;
  std::uint32_t rgb = Pen{}.rgb;
  Align align = Align::left;
};

/// A4 pages in memory, drawn by Cairo.
class PdfCanvas {
 public:
  static constexpr double page_width = 595.28, page_height = 841.89;

  explicit PdfCanvas(const std::string& title);
  ~PdfCanvas();

  /// One line, cut off at the area's width.
  void text(const Area& area, const std::string& words, const Type& type = {});
  /// Text broken into lines that fit.
  std::vector<std::string> lines(double width, const std::string& words, const Type& type = {});
  void fill(const Area& area, std::uint32_t rgb);
  void stroke(const Curve& points, const Pen& pen);
  /// Black to white across `window`; NaN is black.
  void image(const Area& area, const Image& values, ValueRange window);

  void picture(const Area& area, const Picture& picture);

  void next_page();
  /// The file's bytes.
  std::string finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace feldspar
