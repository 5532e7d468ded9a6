#include <mutex>
#include <optional>

#include "recon/base/large_buffer.h"
#include "recon/base/os/system.h"
#include "recon/base/scratch_space.h"
#include "recon/base/text.h"
#include "recon/io/images/pixel_runs.h"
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

class UnpackedFile {
 public:
  UnpackedFile(fs::path folder, std::function<void(const Store&)> unpack)
      : folder_(std::move(folder)), unpack_(std::move(unpack)) {}

  const File& get() {
    const std::scoped_lock lock(mutex_);
    if (!file_) {
      File file = File::temporary(folder_);
      unpack_([&](std::int64_t offset, std::span<const std::byte> piece) {
        file.write_at(offset, piece);
      });
      file_ = std::move(file);
    }
    return *file_;
  }

 private:
  fs::path folder_;
  std::function<void(const Store&)> unpack_;
  std::mutex mutex_;
  std::optional<File> file_;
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

SourcePointer unpacking_source(const fs::path& path, StackSize size, SampleFormat format,
                               std::function<void(const Store&)> unpack) {
  const StackLayout layout = checked_layout(path, size, format.scalar);
  const auto row_bytes = static_cast<std::int64_t>(size.columns * format.pixel_bytes());
  const std::int64_t bytes = size.views * size.rows * row_bytes;
  constexpr std::int64_t small_bytes = 16 << 20;
  // A series of single images would need more files than a process may hold open.
  const auto folder =
      size.views == 1 || bytes <= small_bytes ? std::nullopt : scratch_folder(bytes);
  if (!folder) {
    return decoding_source(path, size, format,
                           [unpack = std::move(unpack)](std::span<std::byte> out) {
                             unpack([&](std::int64_t offset, std::span<const std::byte> piece) {
                               std::ranges::copy(piece, out.begin() + offset);
                             });
                           });
  }
  const auto unpacked = std::make_shared<UnpackedFile>(*folder, std::move(unpack));
  auto runs = [=](int view, std::span<const PixelRun> wanted, std::span<float> out) {
    read_plain_runs(unpacked->get(), view * size.rows * row_bytes, size.columns, format, wanted,
                    out);
  };
  auto read = [=](int view, RowRange rows, std::span<std::byte> out) {
    std::vector<std::byte> stored(rows.count * row_bytes);
    unpacked->get().read_at((view * size.rows + rows.first) * row_bytes, stored);
    decode_pixels(stored.data(), format, out);
  };
  return with_runs(file_source(path, layout, Access::rows, std::move(read)), std::move(runs));
}

}  // namespace feldspar
