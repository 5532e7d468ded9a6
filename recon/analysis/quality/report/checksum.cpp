#include "recon/analysis/quality/report/checksum.h"

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <memory>

#include "recon/base/os/file.h"
#include "recon/base/parallel.h"

namespace feldspar {
namespace {

constexpr std::int64_t piece_bytes = std::int64_t{8} << 20;

class Sha256 {
 public:
  Sha256() { check(context_ && EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) == 1); }

  void add(std::span<const std::byte> bytes) {
    check(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
  }

  std::string finish() {
    std::array<unsigned char, 32> digest{};
    check(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr) == 1);
    return fmt::format("{:02x}", fmt::join(digest, ""));
  }

 private:
  static void check(bool done) {
    if (!done) throw machine_error("OpenSSL cannot compute SHA-256.", "Install Feldspar again.");
  }

  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(),
                                                                   EVP_MD_CTX_free};
};

}  // namespace

std::string checksum(const std::filesystem::path& file, const std::stop_token& stop) {
  const File input = File::open(file);
  const std::int64_t size = input.size();
  Sha256 sum;
  std::vector<std::byte> piece;
  for (std::int64_t offset = 0; offset < size; offset += piece_bytes) {
    throw_if_stopped(stop);
    piece.resize(std::min(piece_bytes, size - offset));
    input.read_at(offset, piece);
    sum.add(piece);
  }
  return sum.finish();
}

std::string checksum(std::span<const std::byte> bytes, const std::stop_token& stop) {
  Sha256 sum;
  for (std::int64_t offset = 0; offset < std::ssize(bytes); offset += piece_bytes) {
    throw_if_stopped(stop);
    sum.add(bytes.subspan(offset, std::min(piece_bytes, std::ssize(bytes) - offset)));
  }
  return sum.finish();
}

std::string checksum(const VolumeSource& volume, const std::stop_token& stop) {
  const Index3& size = volume.grid().size;
  std::vector<float> slice(size[0] * size[1]);
  Sha256 sum;
  for (std::int64_t k = 0; k < size[2]; ++k) {
    volume.read({{0, 0, k}, {size[0], size[1], 1}}, slice, stop);
    sum.add(std::as_bytes(std::span(slice)));
  }
  return sum.finish();
}

std::string checksum(const ProjectionSource& source, const std::stop_token& stop) {
  const StackLayout layout = source.layout();
  std::vector<std::string> sums(layout.views);
  parallel_for(layout.views, [&](std::int64_t view) {
    throw_if_stopped(stop);
    std::vector<std::byte> pixels(layout.row_bytes() * layout.rows);
    source.read(view, {.count = layout.rows}, pixels);
    sums[view] = checksum(std::span<const std::byte>(pixels));
  });
  Sha256 sum;
  for (const std::string& each : sums) sum.add(std::as_bytes(std::span(each)));
  return sum.finish();
}

}  // namespace feldspar
