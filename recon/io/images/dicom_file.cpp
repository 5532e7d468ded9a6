#include "recon/io/images/dicom_file.h"

#include <gdcmImageReader.h>
#include <gdcmMediaStorage.h>
#include <gdcmSequenceOfItems.h>
#include <gdcmTrace.h>

#include <algorithm>
#include <set>

#include "recon/base/parallel.h"
#include "recon/base/text.h"
#include "recon/io/images/dicom_lengths.h"
#include "recon/scan/source_filter.h"

namespace feldspar {
namespace {

constexpr DicomTag instance_uid = 0x0008'0018;
constexpr DicomTag modality = 0x0008'0060;
constexpr DicomTag series_description = 0x0008'103E;
constexpr DicomTag series_uid = 0x0020'000E;
constexpr DicomTag instance_number = 0x0020'0013;
constexpr DicomTag image_position = 0x0020'0032;
constexpr DicomTag image_orientation = 0x0020'0037;
constexpr DicomTag pixel_spacing = 0x0028'0030;
constexpr DicomTag rescale_type = 0x0028'1054;
constexpr DicomTag slice_thickness = 0x0018'0050;
constexpr DicomTag slice_spacing = 0x0018'0088;
constexpr DicomTag intensity_sign = 0x0028'1041;
constexpr DicomTag shared_groups = 0x5200'9229;
constexpr DicomTag per_frame_groups = 0x5200'9230;
/// Those that hold a frame's position, orientation, spacing and rescaling.
constexpr std::array<DicomTag, 4> frame_sequences{0x0020'9113, 0x0020'9116, 0x0028'9110,
                                                  0x0028'9145};
/// No tag of the standard.
constexpr DicomTag last_frame_position = 0xFFFF'FFFF;
constexpr DicomTag pixel_data = 0x7FE0'0010;

void keep_library_quiet() {
  [[maybe_unused]] static const bool quiet = [] {
    gdcm::Trace::WarningOff();
    gdcm::Trace::ErrorOff();
    return true;
  }();
}

/// GDCM reports damage by its result, or by any kind of exception.
bool succeeds(const std::function<bool()>& call) {
  try {
    return call();
  } catch (...) {
    return false;
  }
}

void decode(const fs::path& path, std::span<std::byte> out) {
  gdcm::ImageReader reader;
  reader.SetFileName(path_text(path).c_str());
  const auto read = [&] {
    return reader.Read() && reader.GetImage().GetBufferLength() == out.size() &&
           reader.GetImage().GetBuffer(reinterpret_cast<char*>(out.data()));
  };
  if (!succeeds(read)) throw damaged_file(path, "its pixels cannot be decoded");
}

std::vector<DicomFile> read_all(const std::vector<fs::path>& paths) {
  std::vector<DicomFile> files(paths.size());
  parallel_for(std::ssize(paths), [&](std::int64_t at) { files[at] = DicomFile(paths[at]); });
  return files;
}

/// Such as a plan, a structure set or a report. An image that is damaged does not count.
bool is_other_document(const fs::path& path) {
  keep_library_quiet();
  require_sound_lengths(path);
  gdcm::Reader reader;
  reader.SetFileName(path_text(path).c_str());
  if (!succeeds([&] { return reader.ReadUpToTag(gdcm::Tag(modality)); })) return false;
  gdcm::MediaStorage kind;
  kind.SetFromFile(reader.GetFile());
  return kind == gdcm::MediaStorage::RTDoseStorage ||
         (kind != gdcm::MediaStorage::MS_END && !gdcm::MediaStorage::IsImage(kind));
}

std::vector<fs::path> dicom_files_in(const fs::path& folder) {
  std::vector<fs::path> paths = files_in(folder);
  std::erase_if(
      paths, [](const fs::path& path) { return !is_dicom_file(path) || is_other_document(path); });
  return paths;
}

/// A CT image that names no rescale type is in Hounsfield units.
std::string unit_of(const DicomFile& slice) {
  const std::string type = slice.text(rescale_type);
  if (type == "HU" || (type.empty() && slice.text(modality) == "CT")) return "HU";
  return slice.text(series_description).ends_with("values in 1/mm") ? "1/mm" : "";
}

using DicomValues = std::map<DicomTag, std::string>;

/// The data set's own values come first, then those of its sequences' first items.
void collect(const gdcm::DataSet& data, int depth, DicomValues& values) {
  for (const gdcm::DataElement& element : data.GetDES()) {
    const DicomTag tag = element.GetTag().GetElementTag();
    const bool of_frames = tag == shared_groups || tag == per_frame_groups;
    if (const gdcm::ByteValue* value = element.GetByteValue();
        value && value->GetLength() > 0 && !of_frames)
      values.try_emplace(tag, value->GetPointer(), value->GetLength());
    if (depth == 0 ? !of_frames : depth > 1 || std::ranges::count(frame_sequences, tag) == 0)
      continue;
    const gdcm::SmartPointer<gdcm::SequenceOfItems> items = element.GetValueAsSQ();
    if (items.GetPointer() == nullptr || items->GetNumberOfItems() == 0) continue;
    collect(items->GetItem(1).GetNestedDataSet(), depth + 1, values);
    if (tag != per_frame_groups) continue;
    DicomValues last;
    collect(items->GetItem(items->GetNumberOfItems()).GetNestedDataSet(), 1, last);
    values[last_frame_position] = last[image_position];
  }
}

/// The bits above those that are stored may hold anything. `inverted` counts down from the highest.
SourcePointer with_stored_bits(const SourcePointer& source, int bits, int lowest_bit,
                               bool is_signed, bool inverted) {
  const std::int64_t values = std::int64_t{1} << bits;
  StackLayout layout = source->layout();
  layout.full_scale = static_cast<double>(is_signed ? values / 2 - 1 : values - 1);
  const auto read = [=](int view, RowRange rows, std::span<std::byte> out) {
    source->read(view, rows, out);
    with_pixels(layout.type, out, [&]<typename Pixel>(std::span<Pixel> pixels) {
      for (Pixel& pixel : pixels) {
        std::int64_t value = static_cast<std::int64_t>(pixel) >> lowest_bit & (values - 1);
        if (is_signed && value >= values / 2) value -= values;
        pixel = static_cast<Pixel>(inverted ? static_cast<std::int64_t>(layout.full_scale) - value
                                            : value);
      }
    });
  };
  return derived(source, layout, source->access(), read);
}

/// Where a folder has a scout or a dose report too, the volume is its longest series.
fs::path longest_series(const std::vector<fs::path>& paths) {
  std::map<std::string, std::pair<int, fs::path>> series;
  for (const DicomFile& file : read_all(paths)) {
    auto& [count, member] = series[file.text(series_uid)];
    count += file.pixels()->layout().views;
    member = file.path();
  }
  return std::ranges::max_element(series, {}, [](const auto& one) { return one.second.first; })
      ->second.second;
}

/// From one slice's own tags; empty if it states no pixel spacing.
std::optional<Grid> stated_spacing(const DicomFile& slice) {
  const std::vector<double> spacing = slice.numbers(pixel_spacing);
  if (spacing.size() != 2) return std::nullopt;
  const std::vector<double> step =
      slice.numbers(slice.numbers(slice_spacing).empty() ? slice_thickness : slice_spacing);
  return Grid{
      .spacing = {spacing[1], spacing[0], step.empty() || step[0] <= 0 ? spacing[0] : step[0]}};
}

/// Some programs export slices with a number and a size, but no place.
ImageFile unplaced_slices(const std::vector<DicomFile>& slices, const Notes& notes) {
  const DicomFile& first = slices.front();
  if (!first.is_slice() && !first.text(0x0018'1110).empty() && first.text(modality) != "CT")
    throw bad_file(first.path(), "is a projection, and no slice of a volume", "Open it as a scan.");
  return {.pixels = pixels_of(slices),
          .grid = stated_spacing(first),
          .unit = unit_of(first),
          .notes = notes};
}

Vec3 vector_of(const DicomFile& file, DicomTag tag, std::size_t first = 0) {
  const std::vector<double> values = file.numbers(tag);
  if (values.size() >= first + 3) return {values[first], values[first + 1], values[first + 2]};
  throw bad_file(file.path(), "states no position and orientation, so it is no slice of a volume",
                 "Open projections as a scan.");
}

}  // namespace

DicomFile::DicomFile(fs::path path) : path_(std::move(path)) {
  keep_library_quiet();
  require_sound_lengths(path_);
  gdcm::Reader reader;
  reader.SetFileName(path_text(path_).c_str());
  if (!succeeds(
          [&] { return reader.ReadUpToTag(gdcm::Tag(pixel_data), {gdcm::Tag(pixel_data)}); })) {
    throw damaged_file(path_, "its DICOM header cannot be read");
  }
  if (!succeeds([&] {
        collect(reader.GetFile().GetDataSet(), 0, values_);
        return true;
      })) {
    throw damaged_file(path_, "the description of its frames cannot be read");
  }
  const auto frames = static_cast<std::int64_t>(std::clamp(number(0x0028'0008, 1), 0.0, 1e9));
  const StackSize size{unsigned_short(0x0028'0011, 0), unsigned_short(0x0028'0010, 0), frames};
  const SampleFormat format{scalar()};
  const gdcm::TransferSyntax& syntax = reader.GetFile().GetHeader().GetDataSetTransferSyntax();
  const auto offset = static_cast<std::int64_t>(reader.GetStreamCurrentPosition());
  if (syntax == gdcm::TransferSyntax::ExplicitVRLittleEndian ||
      syntax == gdcm::TransferSyntax::ImplicitVRLittleEndian) {
    if (offset <= 0) throw damaged_file(path_, "it has no pixels");
    pixels_ = raw_source(path_, size, format, {offset});
  } else {
    pixels_ = decoding_source(path_, size, format, [file = path_](auto out) { decode(file, out); });
  }
  const int allocated = unsigned_short(0x0028'0100, 0),
            bits = unsigned_short(0x0028'0101, allocated);
  const int lowest_bit = std::max(0, unsigned_short(0x0028'0102, bits - 1) + 1 - bits);
  // Higher values then mean less intensity.
  const bool inverted = text(0x0028'1040) == "LIN" && unsigned_short(intensity_sign, 1) == 0xFFFF;
  if (bits > 0 && bits + lowest_bit <= allocated && (bits < allocated || inverted))
    pixels_ =
        with_stored_bits(pixels_, bits, lowest_bit, unsigned_short(0x0028'0103, 0) == 1, inverted);
  pixels_ = rescaled(pixels_, number(0x0028'1053, 1), number(0x0028'1052, 0));
}

Scalar DicomFile::scalar() const {
  const int bits = unsigned_short(0x0028'0100, 0);
  const bool is_signed = unsigned_short(0x0028'0103, 0) == 1;
  if (unsigned_short(0x0028'0002, 1) == 1) {
    if (bits == 8) return is_signed ? Scalar::i8 : Scalar::u8;
    if (bits == 16) return is_signed ? Scalar::i16 : Scalar::u16;
    if (bits == 32) return is_signed ? Scalar::i32 : Scalar::u32;
  }
  throw bad_file(path_, "holds no grey image of 8, 16 or 32 bits, or is truncated",
                 "Move it away if it does not belong to the series.");
}

int DicomFile::unsigned_short(DicomTag tag, int absent) const {
  const auto found = values_.find(tag);
  if (found == values_.end() || found->second.size() != 2) return absent;
  return static_cast<std::uint8_t>(found->second[0]) | static_cast<std::uint8_t>(found->second[1])
                                                           << 8;
}

std::string DicomFile::text(DicomTag tag) const {
  const auto found = values_.find(tag);
  return found == values_.end() ? "" : std::string(trimmed(found->second.c_str()));
}

std::vector<double> DicomFile::numbers(DicomTag tag) const {
  const std::string value = text(tag);
  std::vector<double> result;
  for (const std::string_view word : split(value, "\\")) {
    const std::optional<double> parsed = parse_number(word);
    if (!parsed) return {};
    result.push_back(*parsed);
  }
  return result;
}

double DicomFile::number(DicomTag tag, double absent) const {
  const std::vector<double> values = numbers(tag);
  if (values.empty() && !text(tag).empty())
    throw damaged_file(path_, fmt::format("tag {:08X} holds no number", tag));
  return values.empty() ? absent : values.front();
}

bool DicomFile::is_copy_of(const DicomFile& other) const {
  const bool identified = !text(instance_uid).empty() || !text(instance_number).empty();
  return identified && values_ == other.values_ &&
         read_image(*pixels_, 0).pixels == read_image(*other.pixels_, 0).pixels;
}

bool DicomFile::is_slice() const {
  return !text(image_position).empty() && !text(image_orientation).empty();
}

bool is_dicom_file(const fs::path& path) {
  if (!image_format(path).empty() || lower_name(path) == "dicomdir") return false;
  if (lower_extension(path) == ".dcm") return true;
  // Archives name their files by number or UID, with no extension.
  const std::string extension = lower_extension(path);
  const bool possible =
      extension == ".ima" || extension.find_first_not_of(".0123456789") == extension.npos;
  return possible && File::open(path).read_up_to(128, 4) == "DICM";
}

std::vector<DicomFile> read_dicom_series(const fs::path& member, Notes& notes) {
  const DicomFile model(member);
  if (model.pixels()->layout().views > 1) return {model};
  std::vector<DicomFile> files = read_all(dicom_files_in(folder_of(member)));
  std::erase_if(files, [&](const DicomFile& file) {
    return file.text(series_uid) != model.text(series_uid);
  });
  if (files.empty()) return {model};
  std::ranges::stable_sort(files, {}, [](const DicomFile& file) {
    // Without instance numbers, shorter names come first so that 9 precedes 10.
    return std::pair(file.numbers(instance_number), file.path().native().size());
  });
  const auto copies = std::ranges::unique(files, &DicomFile::is_copy_of);
  if (!copies.empty())
    notes.push_back({Severity::info, "copies-left-out",
                     fmt::format("Left out as copies of others in the series: {}.",
                                 with_noun(copies.size(), "file"))});
  files.erase(copies.begin(), copies.end());
  return files;
}

std::vector<fs::path> one_of_each_dicom_series(const std::vector<fs::path>& files) {
  std::set<std::string> seen;
  std::vector<fs::path> distinct;
  for (const DicomFile& file : read_all(files)) {
    const bool whole_scan = file.pixels()->layout().views > 1;
    if (seen.insert(file.text(series_uid)).second || whole_scan) distinct.push_back(file.path());
  }
  return distinct;
}

SourcePointer pixels_of(const std::vector<DicomFile>& files) {
  std::vector<SourcePointer> parts;
  parts.reserve(files.size());
  for (const DicomFile& file : files) parts.push_back(file.pixels());
  return joined(std::move(parts));
}

bool holds_dicom_slices(const fs::path& folder) {
  const std::vector<fs::path> members = dicom_files_in(folder);
  return !members.empty() && std::ranges::all_of(read_all(members), &DicomFile::is_slice);
}

ImageFile open_dicom_volume(const fs::path& path) {
  const std::vector<fs::path> members =
      fs::is_directory(path) ? dicom_files_in(path) : std::vector{path};
  if (members.empty()) throw bad_file(path, "holds no DICOM slices", "Give a volume's file.");
  Notes notes;
  std::vector<DicomFile> slices = read_dicom_series(longest_series(members), notes);
  if (const std::size_t series = one_of_each_dicom_series(members).size(); series > 1) {
    notes.push_back({Severity::warning, "other-series",
                     fmt::format("The folder holds {} DICOM series. The longest is read: {} like "
                                 "{}. To read another, open one of its files.",
                                 series, with_noun(slices.size(), "file"),
                                 path_text(slices[0].path().filename()))});
  }
  if (!slices[0].is_slice()) return unplaced_slices(slices, notes);
  Grid grid{.axes = {vector_of(slices[0], image_orientation),
                     vector_of(slices[0], image_orientation, 3)}};
  const Vec3 normal = cross(grid.axes[0], grid.axes[1]);
  const auto place = [](const DicomFile& slice) { return vector_of(slice, image_position); };
  std::ranges::sort(slices, {}, [&](const DicomFile& slice) { return dot(place(slice), normal); });

  grid.origin = place(slices.front());
  const int frames = slices[0].pixels()->layout().views;
  Vec3 step = stated_spacing(slices[0]).value_or(Grid{}).spacing.z * normal;
  if (slices.size() > 1) {
    step = (place(slices.back()) - grid.origin) / (slices.size() - 1.0);
  } else if (frames > 1 && !slices[0].text(last_frame_position).empty()) {
    step = (vector_of(slices[0], last_frame_position) - grid.origin) / (frames - 1.0);
  }
  for (std::size_t k = 0; k < slices.size(); ++k) {
    if (length(grid.origin + k * step - place(slices[k])) < 0.1 * length(step)) continue;
    throw bad_file(slices[k].path(), "is not evenly spaced with the other slices",
                   "Check that no slice is missing.");
  }
  std::vector<double> spacing = slices[0].numbers(pixel_spacing);
  spacing.resize(2, 1);
  grid.spacing = {spacing[1], spacing[0], length(step)};
  grid.axes[2] = normalised(step);
  return {pixels_of(slices), grid, true, unit_of(slices[0]), notes};
}

}  // namespace feldspar
