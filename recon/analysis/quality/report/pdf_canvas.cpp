#include "recon/analysis/quality/report/pdf_canvas.h"

#include <cairo-ft.h>
#include <cairo-pdf.h>
#include <fontconfig/fontconfig.h>

#include <algorithm>
#include <array>

#include "recon/base/error.h"

namespace feldspar {

template <auto Free>
struct Freeing {
  template <typename T>
  void operator()(T* object) const {
    Free(object);
  }
};

using CairoSurface = std::unique_ptr<cairo_surface_t, Freeing<cairo_surface_destroy>>;
namespace {

cairo_status_t append_bytes(void* text, const unsigned char* bytes, unsigned int count) {
  static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), count);
  return CAIRO_STATUS_SUCCESS;
}

/// File names need not be UTF-8, and Cairo gives up on the whole document at one that is not.
std::u32string printable(std::string_view text) {
  std::u32string letters;
  while (!text.empty()) {
    FcChar32 letter = 0;
    const int bytes =
        FcUtf8ToUcs4(reinterpret_cast<const FcChar8*>(text.data()), &letter, text.size());
    const bool valid = bytes > 0 && letter < 0x110000 && (letter & 0xfffff800) != 0xd800 &&
                       (letter & 0xfffe) != 0xfffe && (letter < 0xfdd0 || letter > 0xfdef);
    letters += !valid                           ? U'?'
               : letter < ' ' && letter != '\n' ? U' '
                                                : static_cast<char32_t>(letter);
    text.remove_prefix(std::max(1, bytes));
  }
  return letters;
}

std::string utf8(std::u32string_view letters) {
  std::string text;
  for (const char32_t letter : letters) {
    std::array<FcChar8, FC_UTF8_MAX_LEN> bytes{};
    text.append(bytes.begin(), bytes.begin() + FcUcs4ToUtf8(letter, bytes.data()));
  }
  return text;
}

void set_colour(cairo_t* cairo, std::uint32_t rgb) {
  cairo_set_source_rgb(cairo, (rgb >> 16) / 255.0, (rgb >> 8 & 0xff) / 255.0, (rgb & 0xff) / 255.0);
}

/// Another installed font stands in if the usual one lacks any of the letters.
void choose_font(cairo_t* cairo, std::u32string_view letters, const Type& type) {
  const std::unique_ptr<FcPattern, Freeing<FcPatternDestroy>> pattern(
      FcNameParse(reinterpret_cast<const FcChar8*>(type.bold ? "Ubuntu,sans-serif:bold"
                                                             : "Ubuntu,sans-serif:regular")));
  const std::unique_ptr<FcCharSet, Freeing<FcCharSetDestroy>> needed(FcCharSetCreate());
  for (const char32_t letter : letters) {
    if (letter > '~') FcCharSetAddChar(needed.get(), letter);
  }
  FcPatternAddCharSet(pattern.get(), FC_CHARSET, needed.get());
  const std::unique_ptr<cairo_font_face_t, Freeing<cairo_font_face_destroy>> face(
      cairo_ft_font_face_create_for_pattern(pattern.get()));
  cairo_set_font_face(cairo, face.get());
  cairo_set_font_size(cairo, type.size);
}

double width_of(cairo_t* cairo, std::u32string_view letters) {
  cairo_text_extents_t extents{};
  cairo_text_extents(cairo, utf8(letters).c_str(), &extents);
  return extents.x_advance;
}

/// The length of the first line: it ends at a space or a slash if it can.
std::size_t line_length(cairo_t* cairo, std::u32string_view letters, double width) {
  double used = 0;
  for (std::size_t at = 0; at < letters.size(); ++at) {
    if (letters[at] == '\n') return at + 1;
    used += width_of(cairo, letters.substr(at, 1));
    if (used <= width || at == 0) continue;
    const std::size_t gap = letters.find_last_of(U" /", at - 1);
    return gap == std::u32string_view::npos ? at : gap + 1;
  }
  return letters.size();
}

}  // namespace

struct PdfCanvas::State {
  std::string bytes;
  CairoSurface surface{
      cairo_pdf_surface_create_for_stream(append_bytes, &bytes, page_width, page_height)};
  std::unique_ptr<cairo_t, Freeing<cairo_destroy>> cairo{cairo_create(surface.get())};
};

PdfCanvas::PdfCanvas(const std::string& title) : state_(std::make_unique<State>()) {
  if (!FcInit())
    throw machine_error("Fontconfig cannot read its settings.", "Install Feldspar again.");
  cairo_pdf_surface_set_metadata(state_->surface.get(), CAIRO_PDF_METADATA_TITLE,
                                 utf8(printable(title)).c_str());
  cairo_set_line_join(state_->cairo.get(), CAIRO_LINE_JOIN_ROUND);
}

PdfCanvas::~PdfCanvas() = default;

void PdfCanvas::text(const Area& area, const std::string& words, const Type& type) {
  cairo_t* cairo = state_->cairo.get();
  std::u32string letters = printable(words);
  std::ranges::replace(letters, U'\n', U' ');
  choose_font(cairo, letters, type);
  const double spare = area.width - width_of(cairo, letters);
  cairo_save(cairo);
  cairo_rectangle(cairo, area.x, area.y, area.width, 1.5 * type.size);
  cairo_clip(cairo);
  set_colour(cairo, type.rgb);
  cairo_move_to(cairo, area.x + 0.5 * static_cast<int>(type.align) * spare,
                area.y + 0.95 * type.size);
  cairo_show_text(cairo, utf8(letters).c_str());
  cairo_restore(cairo);
  cairo_new_path(cairo);
}

std::vector<std::string> PdfCanvas::lines(double width, const std::string& words,
                                          const Type& type) {
  cairo_t* cairo = state_->cairo.get();
  const std::u32string letters = printable(words);
  choose_font(cairo, letters, type);
  std::vector<std::string> result;
  for (std::u32string_view rest = letters; !rest.empty();) {
    const std::size_t length = line_length(cairo, rest, width);
    result.push_back(utf8(rest.substr(0, length)));
    rest.remove_prefix(length);
  }
  return result;
}

void PdfCanvas::fill(const Area& area, std::uint32_t rgb) {
  cairo_t* cairo = state_->cairo.get();
  set_colour(cairo, rgb);
  cairo_rectangle(cairo, area.x, area.y, area.width, area.height);
  cairo_fill(cairo);
}

void PdfCanvas::stroke(const Curve& points, const Pen& pen) {
  cairo_t* cairo = state_->cairo.get();
  set_colour(cairo, pen.rgb);
  cairo_set_line_width(cairo, pen.width);
  for (const auto [x, y] : points) {
    if (std::isfinite(x) && std::isfinite(y)) cairo_line_to(cairo, x, y);
  }
  cairo_stroke(cairo);
}

void PdfCanvas::image(const Area& area, const Image& values, ValueRange window) {
  Picture greys{values.columns, values.rows};
  for (const float value : values.pixels) {
    const double part = std::isnan(value) ? 0 : std::clamp(window.fraction_of(value), 0.0, 1.0);
    greys.pixels.push_back(0xff000000 | 0x010101 * std::lround(255 * part));
  }
  picture(area, greys);
}

void PdfCanvas::picture(const Area& area, const Picture& picture) {
  const CairoSurface surface(
      cairo_image_surface_create(CAIRO_FORMAT_ARGB32, picture.columns, picture.rows));
  if (cairo_surface_status(surface.get()) != CAIRO_STATUS_SUCCESS) throw std::bad_alloc();
  // Rows of 32-bit pixels need no padding.
  std::ranges::copy(picture.pixels,
                    reinterpret_cast<std::uint32_t*>(cairo_image_surface_get_data(surface.get())));
  cairo_surface_mark_dirty(surface.get());

  cairo_t* cairo = state_->cairo.get();
  cairo_save(cairo);
  cairo_translate(cairo, area.x, area.y);
  cairo_scale(cairo, area.width / picture.columns, area.height / picture.rows);
  cairo_set_source_surface(cairo, surface.get(), 0, 0);
  cairo_paint(cairo);
  cairo_restore(cairo);
}

void PdfCanvas::next_page() { cairo_show_page(state_->cairo.get()); }

std::string PdfCanvas::finish() {
  cairo_status_t status = cairo_status(state_->cairo.get());
  cairo_surface_finish(state_->surface.get());
  if (status == CAIRO_STATUS_SUCCESS) status = cairo_surface_status(state_->surface.get());
  if (status != CAIRO_STATUS_SUCCESS) {
    throw output_error(std::string("The PDF could not be drawn: ") + cairo_status_to_string(status),
                       "Check that memory is free and that a font is installed.");
  }
  return state_->bytes;
}

}  // namespace feldspar
