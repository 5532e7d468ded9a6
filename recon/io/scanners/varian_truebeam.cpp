// Varian TrueBeam and ProBeam: Scan.xml, Acquisitions/<id>/*.xim and air scans under Calibrations.
#include <algorithm>

#include "recon/base/parallel.h"
#include "recon/base/text.h"
#include "recon/io/images/image_folder.h"
#include "recon/io/images/varian_images.h"
#include "recon/io/scanners/vendor_scan.h"
#include "recon/io/text/xml_file.h"

namespace feldspar {
namespace {

struct XimFrame {
  fs::path path;
  XimProperties properties;

  double number(const std::string& name, double absent) const {
    const auto found = properties.find(name);
    return found == properties.end() ? absent : found->second;
  }
  double source_deg() const { return number("KVSourceRtn", 0); }
  /// The tube's output during this frame.
  double dose() const { return std::max(1.0, number("KVNormChamber", 1)); }
};

/// Without the empty files that a scan may begin and end with.
std::vector<XimFrame> frames_of(const std::vector<fs::path>& files) {
  std::vector<XimFrame> frames(files.size());
  parallel_for(std::ssize(files), [&](std::int64_t index) {
    if (!is_empty_xim(files[index])) frames[index] = {files[index], xim_properties(files[index])};
  });
  std::erase_if(frames, [](const XimFrame& frame) { return frame.path.empty(); });
  return frames;
}

fs::path acquisition_folder(const fs::path& folder) {
  const fs::path outer = find_entry(folder, "Acquisitions");
  if (outer.empty()) return folder;
  const std::vector<fs::path> inner = folders_in(outer);
  if (inner.size() <= 1) return inner.empty() ? outer : inner.front();
  throw bad_file(outer, fmt::format("holds {} acquisitions", inner.size()),
                 "Keep the one that Scan.xml describes, and move the others away.");
}

void collect_air_scans(const fs::path& folder, int depth, std::vector<fs::path>& found) {
  for (const fs::path& file : files_in(folder)) {
    if (lower_name(file).starts_with("filter") && lower_extension(file) == ".xim") {
      found.push_back(file);
    }
  }
  for (const fs::path& inner : folders_in(folder)) {
    const bool wanted = depth == 0 ? lower_name(inner).starts_with("air") : depth == 1;
    if (wanted && found.empty()) collect_air_scans(inner, depth + 1, found);
  }
}

/// One image, or a set by angle for this direction, taken with the scan's own filter.
std::vector<XimFrame> air_frames(const fs::path& folder, bool bowtie, bool clockwise) {
  std::vector<fs::path> files;
  if (const fs::path outer = find_entry(folder, "Calibrations"); !outer.empty()) {
    collect_air_scans(outer, 0, files);
  }
  const auto prefer = [&](std::string_view part, bool present) {
    const auto differs = [&](const fs::path& file) {
      return (lower_name(file).find(part) != std::string::npos) != present;
    };
    if (!std::ranges::all_of(files, differs)) std::erase_if(files, differs);
  };
  prefer("bowtie", bowtie);
  prefer(clockwise ? "_cw" : "_cc", true);
  return frames_of(files);
}

/// Divides each view by the air at its angle, both per unit of dose.
class AirCorrection {
 public:
  AirCorrection(std::vector<XimFrame> views, std::vector<XimFrame> air, const StackLayout& layout)
      : views_(std::move(views)), air_(std::move(air)) {
    for (const XimFrame& frame : air_) {
      const SourcePointer pixels = open_image(frame.path).pixels;
      if (pixels->layout().columns != layout.columns || pixels->layout().rows != layout.rows) {
        throw bad_file(frame.path, "has another size than the projections",
                       "Use the air scan of this acquisition mode.");
      }
      images_.push_back(read_image(*pixels, 0));
    }
  }

  void operator()(int view, RowRange rows, std::span<float> pixels) const {
    const auto [before, before_deg] = nearest(views_[view], -1);
    const auto [after, after_deg] = nearest(views_[view], 1);
    const double share = before_deg > 0 ? before_deg / (before_deg + after_deg) : 0;
    const auto before_weight =
        static_cast<float>((1 - share) * views_[view].dose() / air_[before].dose());
    const auto after_weight = static_cast<float>(share * views_[view].dose() / air_[after].dose());
    const std::size_t first = static_cast<std::size_t>(rows.first) * images_[0].columns;
    for (std::size_t at = 0; at < pixels.size(); ++at) {
      const float air = before_weight * images_[before].pixels[first + at] +
                        after_weight * images_[after].pixels[first + at];
      // Pixels behind the collimator are 0, and must not read as dense.
      pixels[at] = air > 0 && pixels[at] > 0 ? pixels[at] / air : 1;
    }
  }

 private:
  /// The next air image on one side, and how far it is.
  std::pair<std::size_t, double> nearest(const XimFrame& view, double side) const {
    std::pair<std::size_t, double> best{0, 360};
    for (std::size_t index = 0; index < air_.size(); ++index) {
      const double apart =
          std::remainder(side * (air_[index].source_deg() - view.source_deg()), 360);
      const double ahead = apart < 0 ? apart + 360 : apart;
      if (ahead < best.second) best = {index, ahead};
    }
    return best;
  }

  std::vector<XimFrame> views_, air_;
  std::vector<Image> images_;
};

void apply_air_scan(Scan& scan, const fs::path& file, const XmlFile& xml,
                    std::vector<XimFrame> views) {
  const std::string filter = lower_case(trimmed(find_element(xml.root(), "Bowtie").text().get()));
  const bool clockwise =
      std::remainder(views[views.size() / 4].source_deg() - views[0].source_deg(), 360) > 0;
  std::vector<XimFrame> air = air_frames(folder_of(file), filter != "none", clockwise);
  if (air.empty()) {
    warn(scan, "no-reference",
         "There is no air scan under Calibrations, so a bow-tie filter stays in the volume.");
    return;
  }
  scan.notes.push_back(
      {Severity::info, "air-scan",
       fmt::format("Divided by {}, beginning with {}.", with_noun(air.size(), "air image"),
                   path_text(air.front().path))});
  const StackLayout layout = scan.projections->layout();
  scan.projections =
      edited(scan.projections, AirCorrection(std::move(views), std::move(air), layout));
  scan.facts.input_kind = as_read(InputKind::transmission);
}

Scan read_truebeam(const fs::path& file) {
  const XmlFile xml(file);
  // Varian's SID is the distance to the imager.
  const RtkView model{.source_to_axis_mm = xml.required_number(xml.root(), "SAD"),
                      .source_to_detector_mm = xml.required_number(xml.root(), "SID")};
  Scan scan{.format = "Varian TrueBeam"};
  scan.facts.source_to_axis_mm = as_read(model.source_to_axis_mm);
  scan.facts.source_to_detector_mm = as_read(model.source_to_detector_mm);
  scan.facts.input_kind = as_read(InputKind::counts);

  const fs::path folder = acquisition_folder(folder_of(file));
  const ImageFolder found = find_images(folder, has_format("Varian XIM"));
  scan.notes = found.notes;
  const std::vector<XimFrame> frames = frames_of(found.views);
  if (frames.empty()) {
    warn(scan, "no-images", fmt::format("There are no .xim images in {}.", path_text(folder)));
    return scan;
  }
  std::vector<fs::path> files;
  std::vector<RtkView> views;
  for (const XimFrame& frame : frames) {
    if (!frame.properties.contains("KVSourceRtn"))
      throw damaged_file(frame.path, "it has no angle");
    files.push_back(frame.path);
    RtkView& view = views.emplace_back(model);
    view.gantry_deg = 180 - frame.source_deg();
    view.projection_x_mm = 10 * frame.number("KVDetectorLat", 0);
    view.projection_y_mm = 10 * frame.number("KVDetectorLng", 0);
  }
  const ImageFile images = open_series(files);
  scan.projections = images.pixels;
  place_vendor_views(scan, file, views, centred_detector(images), Top::last_row);
  apply_air_scan(scan, file, xml, frames);
  return scan;
}

bool is_truebeam_file(const fs::path& file) {
  return lower_name(file) == "scan.xml" && find_element(XmlFile(file).root(), "SAD");
}

}  // namespace

ScannerFormat varian_truebeam_format() { return {is_truebeam_file, read_truebeam}; }

}  // namespace feldspar
