#include <zlib.h>

#include <algorithm>
#include <utility>

#include "recon/io/images/plain_pixels.h"

namespace feldspar {
namespace {

constexpr std::int64_t piece_bytes = 1 << 20;

/// Reads to the end of the stream, where its checksum is.
void unpack(const PlainPixels& packed, std::int64_t least_bytes, const Store& store) {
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
    const std::int64_t skipped = std::clamp<std::int64_t>(packed.offset - written, 0, wanted);
    if (skipped < wanted)
      store(written + skipped - packed.offset,
            std::span(output).subspan(skipped, wanted - skipped));
    written += wanted;
  }
}

}  // namespace

SourcePointer inflated_source(const fs::path& path, const PlainPixels& packed, StackSize size,
                              SampleFormat format) {
  checked_layout(path, size, format.scalar);
  const auto bytes = static_cast<std::int64_t>(
      packed.offset + size.views * size.rows * size.columns * format.pixel_bytes());
  constexpr std::int64_t best_ratio = 1032;  // That deflate can reach.
  require_bytes(packed.file, File::open(packed.file).size(),
                *packed.stream_offset + bytes / best_ratio);
  return unpacking_source(packed.file, size, format,
                          [=](const Store& store) { unpack(packed, bytes, store); });
}

}  // namespace feldspar
