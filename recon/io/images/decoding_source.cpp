#include <mutex>

#include "recon/base/large_buffer.h"
#include "recon/base/os/system.h"
#include "recon/base/text.h"
#include "recon/io/images/sources.h"

namespace feldspar {
namespace {

class DecodedStack {
 public:
  const std::byte* get(const fs::path& path, std::int64_t bytes, const Decode& decode) {
    const std::scoped_lock lock(mutex_);
    if (pixels_.bytes() == 0) {
      if (bytes > available_host_bytes() / 2) {
        throw bad_file(path,
                       fmt::format("is compressed, and its {} are too much to unpack in memory",
                                   bytes_text(bytes)),
                       "Save it uncompressed, or set TMPDIR to a folder with room for it.");
      }
      LargeBuffer pixels(bytes);
      decode(pixels.as<std::byte>().first(bytes));
      pixels_ = std::move(pixels);
    }
    return pixels_.as<std::byte>().data();
  }

 private:
  std::mutex mutex_;
  LargeBuffer pixels_;
};

}  // namespace

SourcePointer decoding_source(const fs::path& path, StackSize size, SampleFormat format,
                              Decode decode) {
  const StackLayout layout = checked_layout(path, size, format.scalar);
  const std::int64_t row_bytes = size.columns * format.pixel_bytes();
  if (size.views == 1) {
    auto read = [=, decode = std::move(decode)](int, RowRange rows, std::span<std::byte> out) {
      std::vector<std::byte> image(size.rows * row_bytes);
      decode(image);
      decode_pixels(&image[rows.first * row_bytes], format, out);
    };
    return file_source(path, layout, Access::whole_images, std::move(read));
  }
  auto read = [=, decode = std::move(decode), stack = std::make_shared<DecodedStack>()](
                  int view, RowRange rows, std::span<std::byte> out) {
    const std::byte* pixels = stack->get(path, size.views * size.rows * row_bytes, decode);
    decode_pixels(pixels + (view * size.rows + rows.first) * row_bytes, format, out);
  };
  return file_source(path, layout, Access::rows, std::move(read));
}

}  // namespace feldspar
