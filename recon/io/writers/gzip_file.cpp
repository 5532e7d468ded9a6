// zlib's own gzip files take one thread, which is 30 MB/s: hours for an industrial volume. Deflate
// blocks that end on a byte can simply be joined.
#include "recon/io/writers/gzip_file.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>

#include "recon/base/parallel.h"

namespace feldspar {
namespace {

constexpr std::int64_t pieces_at_once = 32;

struct Packed {
  std::vector<std::byte> blocks;
  uLong checksum = 0;
  uInt plain_bytes = 0;
};

Packed packed(std::vector<std::byte> plain, bool last) {
  z_stream stream{};
  // The quickest level: noisy voxels gain little from a higher one.
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_streamp)> ending(&stream, deflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(plain.data());
  stream.avail_in = static_cast<uInt>(plain.size());
  constexpr uLong room_to_flush = 16;
  Packed result{std::vector<std::byte>(deflateBound(&stream, stream.avail_in) + room_to_flush),
                crc32(0, stream.next_in, stream.avail_in), stream.avail_in};
  stream.next_out = reinterpret_cast<Bytef*>(result.blocks.data());
  stream.avail_out = static_cast<uInt>(result.blocks.size());
  deflate(&stream, last ? Z_FINISH : Z_SYNC_FLUSH);
  result.blocks.resize(stream.total_out);
  return result;
}

}  // namespace

void write_gzip(const File& file, std::int64_t count,
                const std::function<std::vector<std::byte>(std::int64_t)>& piece) {
  constexpr std::string_view header("\x1F\x8B\x08\0\0\0\0\0\0\xFF", 10);
  file.write_at(0, header);
  std::int64_t end = std::ssize(header);
  uLong checksum = 0;
  std::uint32_t length = 0;  // Modulo 2³², as the format has it.
  for (std::int64_t first = 0; first < count; first += pieces_at_once) {
    std::vector<Packed> pieces(std::min(pieces_at_once, count - first));
    parallel_for(std::ssize(pieces), [&](std::int64_t i) {
      pieces[i] = packed(piece(first + i), first + i + 1 == count);
    });
    for (const Packed& part : pieces) {
      file.write_at(end, part.blocks);
      end += std::ssize(part.blocks);
      checksum = crc32_combine(checksum, part.checksum, part.plain_bytes);
      length += part.plain_bytes;
    }
  }
  const std::array trailer{static_cast<std::uint32_t>(checksum), length};
  file.write_at(end, std::as_bytes(std::span(trailer)));
}

}  // namespace feldspar
