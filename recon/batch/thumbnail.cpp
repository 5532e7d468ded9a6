#include "recon/batch/thumbnail.h"

#include <cairo.h>
#include <openssl/evp.h>

#include <algorithm>

#include "recon/base/statistics.h"

namespace feldspar {
namespace {

constexpr int side = 128;
constexpr int width = 3 * side;

/// Row by row; NaN outside the volume.
std::vector<float> middle_slices(const VolumeFile& volume) {
  const Bounds bounds = bounds_of(volume.grid());
  const std::array<PlaneAxes, 3> planes{
      {{{1, 0, 0}, {0, 1, 0}}, {{1, 0, 0}, {0, 0, 1}}, {{0, 1, 0}, {0, 0, 1}}}};
  std::vector<float> pixels(std::size_t{width} * side);
  for (std::size_t index = 0; index < planes.size(); ++index) {
    const Image slice =
        sample_plane(volume, plane_across(bounds, planes[index], bounds.centre(), side), {});
    for (std::size_t row = 0; row < side; ++row)
      std::copy_n(&slice.pixels[row * side], side, &pixels[row * width + index * side]);
  }
  return pixels;
}

std::vector<unsigned char> png_of(std::vector<unsigned char> greys) {
  // Cairo writes an image of opacities alone as one of greys.
  const std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)> surface(
      cairo_image_surface_create_for_data(greys.data(), CAIRO_FORMAT_A8, width, side, width),
      cairo_surface_destroy);
  std::vector<unsigned char> png;
  cairo_surface_write_to_png_stream(
      surface.get(),
      [](void* to, const unsigned char* bytes, unsigned count) {
        std::copy_n(bytes, count,
                    std::back_inserter(*static_cast<std::vector<unsigned char>*>(to)));
        return CAIRO_STATUS_SUCCESS;
      },
      &png);
  return png;
}

}  // namespace

std::string thumbnail_of(const VolumeFile& volume) {
  const std::vector<float> pixels = middle_slices(volume);
  std::vector<float> inside = pixels;
  std::erase_if(inside, [](float value) { return !std::isfinite(value); });
  if (inside.empty()) return {};
  const float low = quantile(inside, 0.02), high = quantile(inside, 0.998);
  std::vector<unsigned char> greys;
  greys.reserve(pixels.size());
  for (const float value : pixels)
    greys.push_back(value > low ? std::lround(255 * std::min((value - low) / (high - low), 1.0F))
                                : 0);
  const std::vector<unsigned char> png = png_of(std::move(greys));
  std::vector<unsigned char> text(2 * png.size() + 4);
  return {text.begin(),
          text.begin() + EVP_EncodeBlock(text.data(), png.data(), static_cast<int>(png.size()))};
}

}  // namespace feldspar
