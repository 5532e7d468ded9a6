#include "recon/io/images/dicom_lengths.h"

#include <climits>
#include <optional>

#include "recon/base/size_limits.h"

namespace feldspar {

namespace {

constexpr std::uint32_t undefined_length = 0xFFFF'FFFF;
constexpr std::uint32_t pixels_tag = 0x7FE0'0010, item_tag = 0xFFFE'E000;
constexpr std::uint32_t item_end_tag = 0xFFFE'E00D, sequence_end_tag = 0xFFFE'E0DD;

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

  struct Element {
    std::uint32_t tag = 0, length = 0;
    std::string type;  ///< Empty if it is implicit.

    bool is_item() const { return tag >> 16U == 0xFFFE; }
  };

  /// Moves on to its value.
  Element read_head(bool meta) {
    const bool big = !meta && syntax_ == "1.2.840.10008.1.2.2";
    Element element{.tag = number(at_, 2, big) << 16U | number(at_ + 2, 2, big)};
    const std::string type(bytes(at_ + 4, 2));
    const auto among = [&](std::string_view types) {
      return types.find(' ' + type + ' ') != types.npos;
    };
    const bool long_type = among(" OB OD OF OL OV OW SQ SV UC UN UR UT UV ");
    const bool known =
        long_type || among(" AE AS AT CS DA DS DT FD FL IS LO LT PN SH SL SS ST TM UI UL US ");
    // Like GDCM, it believes the first element rather than the stated syntax.
    if (!meta && !explicit_) explicit_ = known;
    const bool typed = !element.is_item() && (meta ? known : *explicit_ && depth_ < untyped_depth_);
    if (typed && !known)
      throw damaged_file(file_.path(),
                         fmt::format("element {:08X} has no known type", element.tag));
    if (typed) element.type = type;
    const bool wide = typed && long_type;
    element.length =
        typed && !wide ? number(at_ + 6, 2, big) : number(at_ + (wide ? 8 : 4), 4, big);
    at_ += wide ? 12 : 8;
    return element;
  }

  void enter(const Element& element) {
    if (in_pixels_) throw damaged_file(file_.path(), "its compressed pixels are out of step");
    if (++depth_ > max_nesting)
      throw damaged_file(file_.path(), "its sequences are nested too deeply");
    if (element.type == "UN") untyped_depth_ = depth_;
    in_pixels_ = element.tag == pixels_tag;
    fragments_ = 0;
  }

  void pass(const Element& element) {
    require_bytes(file_.path(), size_, at_ + element.length);
    if (element.tag == 0x0002'0010) {
      const std::string_view value = bytes(at_, std::min<std::uint32_t>(element.length, 64));
      syntax_ = value.substr(0, value.find_first_not_of("0123456789."));
    }
    if (in_pixels_ && element.tag != item_tag)
      throw damaged_file(file_.path(), "its compressed pixels are out of step");
    // The first fragment is a table of offsets.
    if (in_pixels_ && fragments_++ > 0 && syntax_ == "1.2.840.10008.1.2.5")
      check_run_lengths(element.length);
    if (element.type == "SQ" || (element.is_item() && !in_pixels_)) {
      sequence_end_ = std::max(sequence_end_, at_ + element.length);
    } else {
      at_ += element.length;
    }
  }

  /// Returns whether there is more to check.
  bool step() {
    const bool meta = number(at_, 2, false) == 2;
    const bool deflated = !meta && syntax_ == "1.2.840.10008.1.2.1.99";
    const bool padding =
        number(at_, 4, false) == 0 &&
        file_.read_up_to(at_, 1 << 20).find_first_not_of('\0') == std::string::npos;
    if (deflated || padding) return false;
    const Element element = read_head(meta);
    if (element.tag == sequence_end_tag || (element.tag == item_end_tag && !in_pixels_)) {
      in_pixels_ = false;
      if (--depth_ < untyped_depth_) untyped_depth_ = INT_MAX;
    } else {
      element.length == undefined_length ? enter(element) : pass(element);
    }
    // GDCM reads on to the end of the file for pixels that it has to decode. An icon's are in a
    // sequence.
    const bool plain = syntax_ == "1.2.840.10008.1.2" || syntax_ == "1.2.840.10008.1.2.1";
    return element.tag != pixels_tag || !plain || depth_ > 0 || at_ <= sequence_end_;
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
