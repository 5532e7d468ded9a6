#include <turbojpeg.h>

#include "recon/io/images/image_file.h"

namespace feldspar {

namespace {

/// Unlike ITK, it takes the decoder's warning of corrupt data for an error.
class JpegFile {
 public:
  explicit JpegFile(const fs::path& path)
      : path_(path), bytes_(File::open(path).read_up_to(0, INT32_MAX)) {
    tj3Set(handle_.get(), TJPARAM_STOPONWARNING, 1);
    check(tj3DecompressHeader(handle_.get(), data(), bytes_.size()));
  }

  StackSize size() const {
    return {tj3Get(handle_.get(), TJPARAM_JPEGWIDTH), tj3Get(handle_.get(), TJPARAM_JPEGHEIGHT)};
  }
  int channels() const { return tj3Get(handle_.get(), TJPARAM_COLORSPACE) == TJCS_GRAY ? 1 : 3; }

  void decode(std::span<std::byte> out) const {
    if (size().columns * size().rows * channels() != std::ssize(out))
      throw bad_file(path_, "has changed since it was opened", "Open the scan again.");
    check(tj3Decompress8(handle_.get(), data(), bytes_.size(),
                         reinterpret_cast<unsigned char*>(out.data()), 0,
                         channels() == 1 ? TJPF_GRAY : TJPF_RGB));
  }

 private:
  const unsigned char* data() const {
    return reinterpret_cast<const unsigned char*>(bytes_.data());
  }
  void check(int status) const {
    if (status != 0) throw damaged_file(path_, tj3GetErrorStr(handle_.get()));
  }

  fs::path path_;
  std::string bytes_;
  std::unique_ptr<void, void (*)(tjhandle)> handle_{tj3Init(TJINIT_DECOMPRESS), tj3Destroy};
};

}  // namespace

ImageFile open_jpeg(const fs::path& path) {
  const JpegFile file(path);
  // A block of 16 x 16 pixels takes a bit at the least.
  const auto [columns, rows, views] = file.size();
  require_bytes(path, File::open(path).size(), columns * rows / 2048);
  return {decoding_source(path, file.size(), {.scalar = Scalar::u8, .channels = file.channels()},
                          [path](auto out) { JpegFile(path).decode(out); })};
}

}  // namespace feldspar
