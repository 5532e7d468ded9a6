// Varian On-Board Imager: ProjectionInfo.xml, and .hnd images beside it or in Scan0.
#include "recon/base/text.h"
#include "recon/io/images/image_folder.h"
#include "recon/io/images/varian_images.h"
#include "recon/io/scanners/vendor_scan.h"
#include "recon/io/text/xml_file.h"

namespace feldspar {
namespace {

Scan read_obi(const fs::path& file) {
  const XmlFile xml(file);
  const auto number = [&](std::string_view name) { return xml.required_number(xml.root(), name); };
  // Varian's SID is the distance to the imager.
  RtkView model{.source_to_axis_mm = number("CalibratedSAD"),
                .source_to_detector_mm = number("CalibratedSID"),
                .projection_x_mm = number("CalibratedDetectorOffsetX"),
                .projection_y_mm = number("CalibratedDetectorOffsetY")};
  if (lower_case(trimmed(find_element(xml.root(), "FanType").text().get())) == "halffan") {
    model.projection_x_mm += number("DetectorPosLat");
  }
  Scan scan{.format = "Varian OBI"};
  scan.facts.source_to_axis_mm = as_read(model.source_to_axis_mm);
  scan.facts.source_to_detector_mm = as_read(model.source_to_detector_mm);
  scan.facts.input_kind = as_read(InputKind::counts);

  const fs::path inner = find_entry(folder_of(file), "Scan0");
  const fs::path folder = inner.empty() ? folder_of(file) : inner;
  const ImageFolder found = find_images(folder, has_format("Varian HND"));
  scan.notes = found.notes;
  if (found.views.empty()) {
    warn(scan, "no-images", fmt::format("There are no .hnd images in {}.", path_text(folder)));
    return scan;
  }
  const ImageFile images = open_series(found.views);
  scan.projections = images.pixels;
  std::vector<double> angles_deg;
  angles_deg.reserve(found.views.size());
  for (const fs::path& view : found.views) angles_deg.push_back(hnd_angle_deg(view));
  place_vendor_views(scan, file, at_angles(model, angles_deg), centred_detector(images),
                     Top::last_row);
  warn(scan, "no-reference",
       "No air scan is read for this format: give one as a flat field, or a bow-tie filter stays "
       "in the volume.");
  return scan;
}

}  // namespace

ScannerFormat varian_obi_format() {
  return {[](const fs::path& file) { return lower_name(file) == "projectioninfo.xml"; }, read_obi};
}

}  // namespace feldspar
