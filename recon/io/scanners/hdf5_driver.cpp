#include "recon/io/scanners/hdf5_driver.h"

#include <H5FDdevelop.h>

#include <cstring>

#include "recon/io/input_file.h"

namespace feldspar {

namespace {

struct DriverFile : H5FD_t {
  File file;
  haddr_t size = 0, end = 0;
};

const DriverFile& own(const H5FD_t* file) { return *static_cast<const DriverFile*>(file); }

/// Whether the objects of the global heap at `start` follow each other to its end.
bool heap_is_sound(const DriverFile& file, std::int64_t start) {
  constexpr std::uint64_t header_bytes = 16;
  const auto size = value_at<std::uint64_t>(file.file, start + 8);
  if (size > file.size - start) return false;
  for (std::uint64_t at = header_bytes; at + header_bytes <= size;) {
    const auto [head, bytes] =
        value_at<std::array<std::uint64_t, 2>>(file.file, static_cast<std::int64_t>(start + at));
    // The first two bytes number the object. Number 0 is the free space, whose size includes its
    // header.
    if ((head & 0xFFFFU) == 0) return bytes == size - at;
    if (bytes > size - at - header_bytes) return false;
    at += header_bytes + (bytes + 7) / 8 * 8;
  }
  return true;
}

H5FD_t* open_file(const char* name, unsigned /*flags*/, hid_t /*access*/, haddr_t /*limit*/) {
  try {
    File file = File::open(to_path(name));
    const haddr_t size = file.size();
    return new DriverFile{{}, std::move(file), size};
  } catch (const std::exception&) {
    return nullptr;
  }
}

herr_t read_file(H5FD_t* handle, H5FD_mem_t /*type*/, hid_t /*transfer*/, haddr_t at,
                 std::size_t bytes, void* buffer) {
  const DriverFile& file = own(handle);
  const std::span out(static_cast<std::byte*>(buffer), bytes);
  const std::size_t present = at < file.size ? std::min<haddr_t>(bytes, file.size - at) : 0;
  try {
    if (present > 0) file.file.read_at(static_cast<std::int64_t>(at), out.first(present));
    std::ranges::fill(out.subspan(present), std::byte{});
    const bool heap = present >= 16 && std::memcmp(buffer, "GCOL\1", 5) == 0;
    return heap && !heap_is_sound(file, static_cast<std::int64_t>(at)) ? -1 : 0;
  } catch (const std::exception&) {
    return -1;
  }
}

}  // namespace

hid_t checking_hdf5_driver() {
  static const H5FD_class_t driver{
      .version = H5FD_CLASS_VERSION,
      .value = H5_VFD_RESERVED + 1,
      .name = "feldspar",
      .maxaddr = INT64_MAX,
      .fc_degree = H5F_CLOSE_WEAK,
      .open = open_file,
      .close =
          [](H5FD_t* file) {
            delete &own(file);
            return 0;
          },
      .cmp =
          [](const H5FD_t* a, const H5FD_t* b) {
            return own(a).file.still_at_path() && own(b).file.still_at_path()
                       ? own(a).file.path().compare(own(b).file.path())
                   : a == b ? 0
                            : 1;
          },
      .query =
          [](const H5FD_t*, unsigned long* flags) {
            *flags = H5FD_FEAT_DATA_SIEVE;
            return 0;
          },
      .get_eoa = [](const H5FD_t* file, H5FD_mem_t) { return own(file).end; },
      .set_eoa =
          [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
            static_cast<DriverFile*>(file)->end = end;
            return 0;
          },
      .get_eof = [](const H5FD_t* file, H5FD_mem_t) { return own(file).size; },
      .read = read_file,
      .write = [](H5FD_t*, H5FD_mem_t, hid_t, haddr_t, std::size_t, const void*) { return -1; },
      .fl_map = H5FD_FLMAP_DICHOTOMY};
  static const hid_t id = H5FDregister(&driver);
  return id;
}

}  // namespace feldspar
