#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <stop_token>

namespace feldspar {

struct MovieShape {
  /// The most that the encoder takes, either way round.
  static constexpr int longest_side = 3840, shorter_side = 2160;

  int columns = 0, rows = 0;  ///< Even.
  int frames = 0;
  int frames_per_s = 30;
};

/// Writes H.264 in MP4, which browsers and PowerPoint play, by OpenH264. `paint` fills a frame's
/// RGBA bytes, from the top row. A failure leaves `file` as it was.
void write_movie(const std::filesystem::path& file, const MovieShape& shape,
                 const std::function<void(int frame, std::span<std::uint8_t> pixels)>& paint,
                 const std::stop_token& stop = {});

}  // namespace feldspar
