// DICOM projections: one file a view, or all views as the frames of one file.
#include <algorithm>

#include "recon/io/images/dicom_file.h"
#include "recon/io/images/image_folder.h"
#include "recon/io/scanners/vendor_scan.h"

namespace feldspar {
namespace {

constexpr DicomTag source_to_detector = 0x0018'1110;
constexpr DicomTag source_to_patient = 0x0018'1111;
constexpr DicomTag imager_pixel_spacing = 0x0018'1164;
constexpr DicomTag primary_angle = 0x0018'1510;
constexpr DicomTag secondary_angle = 0x0018'1511;
constexpr DicomTag primary_angle_increments = 0x0018'1520;
constexpr DicomTag intensity_relationship = 0x0028'1040;
// Radiotherapy images have their own.
constexpr DicomTag image_plane_spacing = 0x3002'0011;
constexpr DicomTag machine_source_to_axis = 0x3002'0022;
constexpr DicomTag machine_source_to_image = 0x3002'0026;
constexpr DicomTag gantry_angle = 0x300A'011E;
// In the format of the Mayo Clinic's CT projection data.
constexpr DicomTag detector_shape = 0x7029'100B;

std::vector<double> either(const DicomFile& file, DicomTag tag, DicomTag other) {
  const std::vector<double> values = file.numbers(tag);
  return values.empty() ? file.numbers(other) : values;
}

void refuse_other_kinds(const DicomFile& file) {
  if (const std::string shape = file.text(detector_shape); !shape.empty() && shape != "FLAT") {
    throw unsupported(file.path(), "a curved detector");
  }
  if (file.is_slice()) {
    throw bad_file(file.path(), "is a slice of a reconstructed volume, not a projection",
                   "Open the projections instead, or open this folder as a volume.");
  }
}

/// The angles b of the source, or none unless every view has one.
std::vector<double> angles_of(const std::vector<DicomFile>& files) {
  std::vector<double> angles;
  for (const DicomFile& file : files) {
    const std::size_t frames = file.pixels()->layout().views;
    const std::vector<double> primary = file.numbers(primary_angle);
    const std::vector<double> start = either(file, primary_angle, gantry_angle);
    // One increment is the step; several are each frame's distance from the start.
    std::vector<double> offsets = file.numbers(primary_angle_increments);
    if (offsets.size() == 1 || frames == 1) {
      offsets = stepped_angles(static_cast<int>(frames), 0, offsets.empty() ? 0 : offsets[0]);
    }
    if (start.empty() || offsets.size() != frames) return {};
    // The positioner's angle is the detector's, and the gantry's is the source's.
    for (const double offset : offsets)
      angles.push_back(start[0] + offset + (primary.empty() ? 0 : 180));
  }
  const auto [least, greatest] = std::ranges::minmax(angles);
  return greatest > least ? angles : std::vector<double>();
}

void read_facts(ScanFacts& facts, const DicomFile& file) {
  const auto take = [&](Fact<double>& fact, DicomTag tag, DicomTag other) {
    const std::vector<double> values = either(file, tag, other);
    if (!values.empty() && values[0] > 0) fact = as_read(values[0]);
  };
  take(facts.source_to_axis_mm, source_to_patient, machine_source_to_axis);
  take(facts.source_to_detector_mm, source_to_detector, machine_source_to_image);
  // The distance between rows comes first.
  const std::vector<double> spacing = either(file, imager_pixel_spacing, image_plane_spacing);
  if (spacing.size() == 2) facts.pixel_mm = as_read(std::array{spacing[1], spacing[0]});
}

void note_gap(Scan& scan, const std::vector<DicomFile>& files) {
  constexpr DicomTag instance_number = 0x0020'0013;
  for (std::size_t index = 1; index < files.size(); ++index) {
    const std::vector<double> before = files[index - 1].numbers(instance_number);
    const std::vector<double> after = files[index].numbers(instance_number);
    if (before.empty() || after.empty() || after[0] - before[0] <= 1) continue;
    warn(scan, "numbering-gap",
         fmt::format("The instance numbers have a gap between {} and {}: images are missing.",
                     before[0], after[0]));
    return;
  }
}

Scan read_dicom(const fs::path& member) {
  Notes notes;
  const std::vector<DicomFile> files = read_dicom_series(member, notes);
  const DicomFile& first = files.front();
  refuse_other_kinds(first);
  Scan scan{.format = "DICOM projections", .projections = pixels_of(files), .notes = notes};
  read_facts(scan.facts, first);
  if (const std::vector<double> factor = first.numbers(0x0018'1114);
      !factor.empty() && scan.facts.source_to_axis_mm && scan.facts.source_to_detector_mm) {
    cross_check(scan, first.path(),
                {"the ratio of its distances",
                 scan.facts.source_to_detector_mm->value / scan.facts.source_to_axis_mm->value},
                {"its magnification factor", factor[0]}, 0.02);
  }
  note_gap(scan, files);
  const std::string relationship = first.text(intensity_relationship);
  if (relationship == "LIN") scan.facts.input_kind = as_read(InputKind::counts);
  if (relationship == "LOG" || relationship == "DISP") {
    warn(scan, "not-linear",
         fmt::format("The pixels are not proportional to intensity ({}), so the volume's values "
                     "are not attenuation. Export the scan with linear pixels.",
                     relationship));
  }
  const std::vector<double> lean = first.numbers(secondary_angle);
  if (!lean.empty() && std::abs(lean[0]) > 1) {
    throw unsupported(first.path(), fmt::format("an orbit leaning by {}°", lean[0]));
  }

  const std::vector<double> angles = angles_of(files);
  if (angles.empty()) return scan;
  // Makers differ in how they turn and flip the stored image, and state no offset.
  scan.facts.angles_deg = as_guess(angles);
  scan.facts.axis_offset_px = as_guess(0.0);
  if (!missing_options(scan.facts).empty()) return scan;
  // An image is shown as seen from the detector, with the head up.
  const StackLayout layout = scan.projections->layout();
  std::vector<RtkView> views =
      at_angles({.source_to_axis_mm = scan.facts.source_to_axis_mm->value,
                 .source_to_detector_mm = scan.facts.source_to_detector_mm->value},
                angles);
  for (RtkView& view : views) view.gantry_deg = -view.gantry_deg;
  place_vendor_views(scan, member, views,
                     centred_detector(layout.columns, layout.rows, scan.facts.pixel_mm->value),
                     Top::first_row);
  return scan;
}

/// One file of each series, unless they are strays among other images.
std::vector<fs::path> distinct_dicom_scans(std::vector<fs::path> files) {
  if (std::ranges::count_if(files_in(folder_of(files.front())), is_image_file) >
      std::ssize(files)) {
    return {};
  }
  return one_of_each_dicom_series(files);
}

}  // namespace

ScannerFormat dicom_format() { return {is_dicom_file, read_dicom, distinct_dicom_scans}; }

}  // namespace feldspar
