#include <zlib.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "recon/base/scratch_space.h"
#include "recon/io/images/pixel_runs.h"
#include "recon/io/images/plain_pixels.h"

namespace feldspar {
namespace {

constexpr std::int64_t piece_bytes = 1 << 20;

/// Reads to the end of the stream, where its checksum is.
void unpack(const PlainPixels& packed, std::int64_t least_bytes, const File& to) {
  const File from = File::open(packed.file);
  z_stream stream{};
  constexpr int zlib_or_gzip = MAX_WBITS + 32;
  if (inflateInit2(&stream, zlib_or_gzip) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_streamp)> ending(&stream, inflateEnd);
  std::string input;
  std::vector<std::byte> output(piece_bytes);
  std::int64_t read = *packed.stream_offset;
  std::int64_t written = 0;
  for (int status = Z_OK; status != Z_STREAM_END || written < least_bytes;) {
    // A gzip file may be several streams in a row.
    if (status == Z_STREAM_END) inflateReset(&stream);
    if (stream.avail_in == 0) {
      input = from.read_up_to(read, piece_bytes);
      read += std::ssize(input);
      stream.next_in = reinterpret_cast<Bytef*>(input.data());
      stream.avail_in = static_cast<uInt>(input.size());
    }
    stream.next_out = reinterpret_cast<Bytef*>(output.data());
    stream.avail_out = piece_bytes;
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      throw damaged_file(packed.file,
                         stream.msg != nullptr ? stream.msg : "it ends before its last pixel");
    }
    const std::int64_t wanted =
        std::clamp<std::int64_t>(least_bytes - written, 0, piece_bytes - stream.avail_out);
    to.write_at(written, std::span(output).first(wanted));
    written += wanted;
  }
}

class UnpackedFile {
 public:
  explicit UnpackedFile(fs::path folder) : folder_(std::move(folder)) {}

  const File& get(const PlainPixels& packed, std::int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (!file_) {
      File file = File::temporary(folder_);
      unpack(packed, bytes, file);
      file_ = std::move(file);
    }
    return *file_;
  }

 private:
  fs::path folder_;
  std::mutex mutex_;
  std::optional<File> file_;
};

}  // namespace

SourcePointer unpacked_source(const fs::path& path, const PlainPixels& packed, StackSize size,
                              SampleFormat format) {
  const StackLayout layout = checked_layout(path, size, format.scalar);
  const auto row_bytes = static_cast<std::int64_t>(size.columns * format.pixel_bytes());
  const std::int64_t bytes = packed.offset + size.views * size.rows * row_bytes;
  constexpr std::int64_t small_bytes = 16 << 20;
  // A series of single images would need more files than a process may hold open.
  if (size.views == 1 || bytes <= small_bytes) return nullptr;
  const std::optional<fs::path> folder = scratch_folder(bytes);
  if (!folder) return nullptr;

  const auto unpacked = std::make_shared<UnpackedFile>(*folder);
  auto runs = [=](int view, std::span<const PixelRun> wanted, std::span<float> out) {
    read_plain_runs(unpacked->get(packed, bytes), packed.offset + view * size.rows * row_bytes,
                    size.columns, format, wanted, out);
  };
  auto read = [=](int view, RowRange rows, std::span<std::byte> out) {
    std::vector<std::byte> stored(rows.count * row_bytes);
    unpacked->get(packed, bytes)
        .read_at(packed.offset + (view * size.rows + rows.first) * row_bytes, stored);
    decode_pixels(stored.data(), format, out);
  };
  return with_runs(file_source(packed.file, layout, Access::rows, std::move(read)),
                   std::move(runs));
}

}  // namespace feldspar
