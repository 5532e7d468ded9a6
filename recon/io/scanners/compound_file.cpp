// After Microsoft's specification [MS-CFB].
#include "recon/io/scanners/compound_file.h"

#include <array>

#include "recon/base/text.h"

namespace feldspar {
namespace {

/// Numbers from here up end a chain, or mark a free place.
constexpr std::uint32_t first_mark = 0xFFFF'FFFA;
constexpr std::int64_t small_sector_bytes = 64;
constexpr std::int64_t least_large_stream_bytes = 4096;

struct DirectoryRecord {
  std::array<char16_t, 32> name;
  std::uint16_t name_bytes;
  std::uint8_t kind, colour;
  std::uint32_t left, right, child;
  std::array<std::byte, 36> class_and_times;
  std::uint32_t first_sector;
  std::uint64_t bytes;
};
static_assert(sizeof(DirectoryRecord) == 128);

std::string name_of(const DirectoryRecord& record) {
  return lower_case(std::string(record.name.begin(), std::ranges::find(record.name, u'\0')));
}

}  // namespace

void CompoundFile::Stream::append(std::int64_t offset, std::int64_t bytes) {
  if (!extents_.empty() && extents_.back().offset + extents_.back().bytes == offset) {
    extents_.back().bytes += bytes;
  } else {
    extents_.push_back({size_, offset, bytes});
  }
  size_ += bytes;
}

const CompoundFile::Stream::Extent& CompoundFile::Stream::extent_at(std::int64_t position) const {
  return *(std::ranges::upper_bound(extents_, position, {}, &Extent::start) - 1);
}

void CompoundFile::Stream::read(const File& file, std::int64_t offset,
                                std::span<std::byte> out) const {
  if (offset + std::ssize(out) > size_) throw damaged_file(file.path(), "a stream is too short");
  while (!out.empty()) {
    const Extent& extent = extent_at(offset);
    const std::int64_t skipped = offset - extent.start;
    const std::int64_t count = std::min(std::ssize(out), extent.bytes - skipped);
    file.read_at(extent.offset + skipped, out.first(count));
    offset += count;
    out = out.subspan(count);
  }
}

CompoundFile::CompoundFile(const fs::path& path)
    : file_(File::open(path)), file_bytes_(file_.size()) {
  const int sector_shift = value_at<std::uint16_t>(file_, 30);
  if (file_.read_up_to(0, 8) != "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1" ||
      (sector_shift != 9 && sector_shift != 12)) {
    throw damaged_file(path, "it does not begin as a compound file does");
  }
  sector_bytes_ = std::int64_t{1} << sector_shift;
  read_allocation_table();
  next_small_sector_ = values_of<std::uint32_t>(chain(value_at<std::uint32_t>(file_, 60)));
  read_directory();
}

std::int64_t CompoundFile::sector_offset(std::uint32_t sector) const {
  return (std::int64_t{sector} + 1) * sector_bytes_;
}

void CompoundFile::read_allocation_table() {
  const std::int64_t table_sectors = value_at<std::uint32_t>(file_, 44);
  require_bytes(file_.path(), file_bytes_, table_sectors * sector_bytes_);
  // The header lists the table's first sectors, and a chain of sectors lists the others.
  Stream list;
  list.append(76, 436);
  for (auto sector = value_at<std::uint32_t>(file_, 68); list.size() < 4 * table_sectors;) {
    list.append(sector_offset(sector), sector_bytes_ - 4);
    sector = value_at<std::uint32_t>(file_, sector_offset(sector) + sector_bytes_ - 4);
  }
  Stream table;
  for (const std::uint32_t sector : values_of<std::uint32_t>(list, table_sectors)) {
    table.append(sector_offset(sector), sector_bytes_);
  }
  next_sector_ = values_of<std::uint32_t>(table);
}

CompoundFile::Stream CompoundFile::chain(std::uint32_t sector, std::int64_t bytes) const {
  Stream result;
  for (; bytes < 0 ? sector < first_mark : result.size() < bytes; sector = next_sector_[sector]) {
    if (sector >= next_sector_.size() || result.size() > file_bytes_) {
      throw damaged_file(file_.path(), "a chain of sectors is broken");
    }
    const std::int64_t count =
        bytes < 0 ? sector_bytes_ : std::min(sector_bytes_, bytes - result.size());
    require_bytes(file_.path(), file_bytes_, sector_offset(sector) + count);
    result.append(sector_offset(sector), count);
  }
  return result;
}

CompoundFile::Stream CompoundFile::small_chain(Entry entry) const {
  Stream result;
  for (std::uint32_t sector = entry.first_sector; result.size() < entry.bytes;
       sector = next_small_sector_[sector]) {
    const std::int64_t position = sector * small_sector_bytes;
    if (sector >= next_small_sector_.size() || position >= small_store_.size()) {
      throw damaged_file(file_.path(), "a chain of small sectors is broken");
    }
    const Stream::Extent& extent = small_store_.extent_at(position);
    result.append(extent.offset + position - extent.start,
                  std::min(small_sector_bytes, entry.bytes - result.size()));
  }
  return result;
}

void CompoundFile::read_directory() {
  const auto records = values_of<DirectoryRecord>(chain(value_at<std::uint32_t>(file_, 48)));
  if (records.empty()) throw damaged_file(file_.path(), "it has no directory");
  const auto entry_of = [&](const DirectoryRecord& record) {
    // Writers of the older version leave rubbish in the upper half.
    const std::uint64_t mask = sector_bytes_ == 512 ? UINT32_MAX : INT64_MAX;
    return Entry{record.first_sector, static_cast<std::int64_t>(record.bytes & mask)};
  };
  small_store_ = chain(records[0].first_sector, entry_of(records[0]).bytes);

  constexpr std::size_t longest_path = 256;
  std::vector<bool> seen(records.size());
  std::vector<std::pair<std::uint32_t, std::string>> waiting{{records[0].child, ""}};
  while (!waiting.empty()) {
    const auto [index, folder] = std::move(waiting.back());
    waiting.pop_back();
    if (index >= records.size() || seen[index] || folder.size() > longest_path) continue;
    seen[index] = true;
    const DirectoryRecord& record = records[index];
    entries_[folder + name_of(record)] = entry_of(record);
    waiting.emplace_back(record.left, folder);
    waiting.emplace_back(record.right, folder);
    waiting.emplace_back(record.child, folder + name_of(record) + '/');
  }
}

bool CompoundFile::has(std::string_view name) const { return entries_.contains(lower_case(name)); }

CompoundFile::Stream CompoundFile::stream(std::string_view name) const {
  if (!has(name)) throw damaged_file(file_.path(), fmt::format("it has no stream {}", name));
  const Entry entry = entries_.at(lower_case(name));
  return entry.bytes < least_large_stream_bytes ? small_chain(entry)
                                                : chain(entry.first_sector, entry.bytes);
}

}  // namespace feldspar
