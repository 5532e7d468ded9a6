#include "recon/io/images/dicom_lengths.h"

#include <climits>
#include <optional>

#include "recon/base/size_limits.h"

namespace feldspar {

namespace {

constexpr std::uint32_t undefined_length = 0xFFFF'FFFF;

/// Walks through all elements up to plain pixels or the end of the file, and into every sequence
/// that has no length.
class ElementWalk {
 public:
  explicit ElementWalk(const fs::path& path)
      : file_(File::open(path)), size_(file_.size()), at_(bytes(128, 4) == "DICM" ? 132 : 0) {}

  void run() {
    while (at_ + 8 <= size_ && step()) {
    }
    if (in_pixels_) throw damaged_file(file_.path(), "its pixels end too soon");
  }

 private:
  std::string_view bytes(std::int64_t at, std::int64_t count) {
    if (at < window_at_ || at + count > window_at_ + std::ssize(window_))
      window_ = file_.read_up_to(window_at_ = at, 8192);
    return std::string_view(window_).substr(at - window_at_, count);
  }

  std::uint32_t number(std::int64_t at, int count, bool big_endian) {
    require_bytes(file_.path(), size_, at + count);
    const std::string_view stored = bytes(at, count);
    std::uint32_t value = 0;
    for (int i = 0; i < count; ++i)
      value = value << 8U | static_cast<std::uint8_t>(stored[big_endian ? i : count - 1 - i]);
    return value;
  }

  /// GDCM divides by a frame's number of segments.
  void check_run_lengths(std::uint32_t length) {
    constexpr std::uint32_t header_bytes = 64;
    const std::uint32_t segments = number(at_, 4, false);
    if (length < header_bytes || segments < 1 || segments > 15 ||
        number(at_ + 4, 4, false) != header_bytes)
      throw damaged_file(file_.path(), "a frame's header is wrong");
  }

  /// Returns whether there is more to check.
  bool step() {
    const bool meta = number(at_, 2, false) == 2;
    if (!meta && syntax_ == "1.2.840.10008.1.2.1.99") return false;  // Deflated.
    const bool big = !meta && syntax_ == "1.2.840.10008.1.2.2";
    const std::uint32_t tag = number(at_, 2, big) << 16U | number(at_ + 2, 2, big);
    if (tag == 0 && file_.read_up_to(at_, 1 << 20).find_first_not_of('\0') == std::string::npos)
      return false;  // Padding.
    const bool item = tag >> 16U == 0xFFFE;

    const std::string type(bytes(at_ + 4, 2));
    const auto among = [&](std::string_view types) {
      return !item && type.size() == 2 && types.find(' ' + type + ' ') != types.npos;
    };
    const bool long_type = among(" OB OD OF OL OV OW SQ SV UC UN UR UT UV ");
    const bool typed =
        long_type || among(" AE AS AT CS DA DS DT FD FL IS LO LT PN SH SL SS ST TM UI UL US ");
    // Like GDCM, it believes the first element rather than the stated syntax.
    if (!meta && !explicit_) explicit_ = typed;
    const bool has_type = !item && (meta ? typed : *explicit_ && depth_ < untyped_depth_);
    if (has_type && !typed)
      throw damaged_file(file_.path(), fmt::format("element {:08X} has no known type", tag));
    const bool wide = has_type && long_type, narrow = has_type && !long_type;
    const std::uint32_t length =
        narrow ? number(at_ + 6, 2, big) : number(at_ + (wide ? 8 : 4), 4, big);
    at_ += wide ? 12 : 8;

    if (in_pixels_ && tag != 0xFFFE'E0DD && (tag != 0xFFFE'E000 || length == undefined_length))
      throw damaged_file(file_.path(), "its compressed pixels are out of step");
    // To decode these, GDCM reads on to the end of the file.
    if (tag == 0xFFFE'E0DD) in_pixels_ = false;
    if (tag == 0xFFFE'E0DD || tag == 0xFFFE'E00D) {
      if (--depth_ < untyped_depth_) untyped_depth_ = INT_MAX;
      return true;
    }
    if (length == undefined_length) {
      in_pixels_ |= tag == 0x7FE0'0010;
      fragments_ = 0;
      if (++depth_ > max_nesting)
        throw damaged_file(file_.path(), "its sequences are nested too deeply");
      if (wide && type == "UN") untyped_depth_ = depth_;
      return true;
    }
    require_bytes(file_.path(), size_, at_ + length);
    if (tag == 0x0002'0010) {
      const std::string_view value = bytes(at_, std::min<std::uint32_t>(length, 64));
      syntax_ = value.substr(0, value.find_first_not_of("0123456789."));
    }
    // The first fragment is a table of offsets.
    if (in_pixels_ && fragments_++ > 0 && syntax_ == "1.2.840.10008.1.2.5")
      check_run_lengths(length);
    const bool holds_elements = (wide && type == "SQ") || (item && !in_pixels_);
    if (holds_elements) sequence_end_ = std::max(sequence_end_, at_ + length);
    at_ += holds_elements ? 0 : length;
    // An icon's pixels are in a sequence.
    const bool plain = syntax_ == "1.2.840.10008.1.2" || syntax_ == "1.2.840.10008.1.2.1";
    return tag != 0x7FE0'0010 || !plain || depth_ > 0 || at_ <= sequence_end_;
  }

  File file_;
  std::int64_t size_;
  std::string window_;
  std::int64_t window_at_ = 0;
  std::int64_t at_;
  std::string syntax_;
  int depth_ = 0, fragments_ = 0;
  std::int64_t sequence_end_ = 0;
  bool in_pixels_ = false;
  std::optional<bool> explicit_;
  int untyped_depth_ = INT_MAX;  ///< A sequence of unknown type holds implicit elements.
};

}  // namespace

void require_sound_lengths(const fs::path& path) { ElementWalk(path).run(); }

}  // namespace feldspar
