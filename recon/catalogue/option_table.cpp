#include "recon/catalogue/option_table.h"

#include <fmt/format.h>

#include "recon/base/size_limits.h"
#include "recon/methods/method.h"
#include "recon/options/option_binding.h"
#include "recon/preprocess/projection_step.h"
#include "recon/trajectories/trajectory.h"

namespace feldspar {
namespace {

constexpr double shortest_mm = 1e-7;
constexpr double longest_mm = 1e6;

OptionSpecs input_options() {
  return {
      option(&Options::flat_files, "flat", "Flat fields",
             "Image taken with the beam on and no object. Several are averaged.",
             {.per_scan = true}),
      option(&Options::late_flat_files, "flat-after", "Flat fields after",
             "Flat field taken after the scan. Each view then gets its own blend of the flat "
             "fields from before and after.",
             {.per_scan = true}),
      option(&Options::dark_files, "dark", "Dark fields",
             "Image taken with the beam off. Several are averaged.", {.per_scan = true}),
      option(
          &Options::raw_layout, "raw-layout", "Raw layout",
          "Size and type of files with no header, such as 1024x768,uint16,big-endian,header=512.",
          {.per_scan = true, .on_opening = true}),
      option(&Options::images, "images", "Each image is",
             "Whether each image is a view (a projection) or a sinogram, which has a row for each "
             "view. Default: views, but a single image is a sinogram if its name says so or it is "
             "given an arc or angles.",
             {.choices = {"views", "sinograms"}, .per_scan = true, .on_opening = true}),
      option(&Options::input_kind, "input-kind", "Pixel values",
             "What the pixels hold. Default: what the scanner's files say; counts if there are "
             "flat fields or an I0, or the pixels are integers; otherwise line integrals.",
             {.choices = {"counts", "transmission", "line-integrals"}, .per_scan = true}),
      option(&Options::i0, "i0", "Open-beam level",
             "The pixel value of the open beam (air), used when there are no flat fields. It is "
             "estimated if neither you nor the scan's files give it.",
             {.unit = "counts", .minimum = 1e-20, .maximum = 1e20, .per_scan = true}),
  };
}

OptionSpec arc_option() {
  OptionSpec spec =
      option(&Options::arc_deg, "arc", "Arc",
             "The total rotation: the number of views times the angular step. A negative arc turns "
             "the other way. auto finds an arc of 185° to 430° from the projections.",
             {.unit = "°", .minimum = -36'000, .maximum = 36'000, .allows_auto = true});
  spec.get = [number = spec.get](const Options& options) {
    return options.estimates_arc ? std::string("auto") : number(options);
  };
  spec.store = [number = spec.store](Options& options, const OptionValue& value) {
    options.estimates_arc = std::holds_alternative<std::string>(value);
    number(options, options.estimates_arc ? OptionValue{} : value);
  };
  return spec;
}

OptionSpecs geometry_options() {
  OptionSpecs specs{
      option(&Options::geometry_file, "geometry", "Geometry file",
             "A file with the geometry of every view: RTK's XML, ASTRA's vectors or 3 × 4 "
             "projection matrices.",
             {.type = OptionType::path}),
      option(&Options::angles_file, "angles", "Angles file",
             "Text or CSV list of the views' angles in degrees.", {.type = OptionType::path}),
      option(&Options::beam, "beam", "Beam",
             "The shape of the beam. A parallel beam needs no distances.",
             {.choices = {"cone", "parallel"}}),
      option(&Options::source_to_axis_mm, "source-to-axis", "Source to axis",
             "Distance from the X-ray source to the rotation axis.",
             {.unit = "mm", .minimum = shortest_mm, .maximum = longest_mm}),
      option(&Options::source_to_detector_mm, "source-to-detector", "Source to detector",
             "Distance from the X-ray source to the detector.",
             {.unit = "mm", .minimum = shortest_mm, .maximum = longest_mm}),
      option(&Options::pixel_mm, "pixel", "Pixel pitch",
             "Pitch of the saved pixels on the detector: one number, or width and height.",
             {.unit = "mm", .minimum = shortest_mm, .maximum = 1e3, .on_opening = true}),
      arc_option(),
      option(&Options::direction, "direction", "Direction",
             "Whether the scan turns as its angles or arc say, or the other way. auto tells from "
             "the projections.",
             {.choices = {"given", "reversed", "auto"}}),
      option(&Options::rotation_axis, "rotation-axis", "Axis in the image",
             "With a horizontal axis the images are turned 90° counter-clockwise; offset and "
             "central row then refer to the turned images.",
             {.choices = {"vertical", "horizontal"}}),
      option(&Options::axis_offset_px, "axis-offset", "Axis offset",
             "How far the rotation axis (the centre of rotation) lies to the right of the middle "
             "of the image.",
             {.unit = "px", .minimum = -max_detector_side, .maximum = max_detector_side}),
      option(&Options::central_row_px, "central-row", "Central row",
             "Row that the central ray meets, from 0 at the top. Default: the middle.",
             {.unit = "px", .minimum = -max_detector_side, .maximum = 2 * max_detector_side}),
      option(&Options::tilt_deg, "tilt", "Detector tilt",
             "Rotation of the detector in its own plane. It is positive if the rotation axis lies "
             "further right at the bottom of the image than at the top.",
             {.unit = "°", .minimum = -45, .maximum = 45}),
      option(&Options::slant_deg, "slant", "Detector slant",
             "Lean of the detector; positive if its top edge is nearer the source.",
             {.unit = "°", .minimum = -80, .maximum = 80}),
      option(&Options::helix_rise_mm, "helix-rise", "Helix rise",
             "For a helical scan, how far the source moves along +z, which is up in the images, in "
             "one turn. The arc is that of all turns together.",
             {.unit = "mm", .minimum = -longest_mm, .maximum = longest_mm}),
      option(&Options::axis_lean_deg, "axis-lean", "Axis lean",
             "For laminography, the angle by which the central ray climbs toward +z. The distances "
             "are measured along that ray, and the detector faces it.",
             {.unit = "°", .minimum = -85, .maximum = 85}),
      option(&Options::detector_radius_mm, "detector-radius", "Detector radius",
             "For a detector whose rows are arcs of a cylinder; 0 is flat. If the cylinder is "
             "centred on the source, this is the distance from source to detector.",
             {.unit = "mm", .minimum = 0, .maximum = longest_mm}),
      option(&Options::circles, "circles", "Circles",
             "For a tall object, the number of equal scans that follow each other in the images. "
             "The arc is that of one of them.",
             {.minimum = 1, .maximum = 1000}),
      option(&Options::circle_step_mm, "circle-step", "Circle step",
             "How far the source moves along +z from one circle to the next.",
             {.unit = "mm", .minimum = -longest_mm, .maximum = longest_mm}),
      option(&Options::circle_offsets_px, "circle-offsets", "Circle offsets",
             "For each circle after the first, its axis offset minus the first one's. They are "
             "estimated whenever the axis offset is.",
             {.unit = "px", .minimum = -max_detector_side, .maximum = max_detector_side}),
      option(&Options::stage_errors_mm, "stage-errors", "Stage errors",
             "For each circle after the first, the stage's positioning error in x, y and z. A "
             "single 0 turns the correction off. Default: measured where the circles overlap.",
             {.unit = "mm", .minimum = -longest_mm, .maximum = longest_mm}),
      option(&Options::shifts_file, "shifts", "Shifts file",
             "A text or CSV table with a line for each view, giving how many pixels its image has "
             "moved to the right and down.",
             {.type = OptionType::path}),
  };
  for (OptionSpec& spec : specs) spec.per_scan = true;
  return specs;
}

OptionSpecs grid_options() {
  return {
      option(&Options::size, "size", "Size",
             "The number of voxels along x, y and z. Default: the whole field of view.",
             {.unit = "voxels", .minimum = 1, .maximum = max_volume_side}),
      option(&Options::spacing_mm, "spacing", "Voxel size",
             "The voxel size, as one number or three. Default: the pixel pitch divided by the "
             "magnification.",
             {.unit = "mm", .minimum = shortest_mm, .maximum = 1e3}),
      option(&Options::origin_mm, "origin", "Origin",
             "Centre of the first voxel. Default: the grid is centred.",
             {.unit = "mm", .minimum = -longest_mm, .maximum = longest_mm}),
      option(&Options::axes, "axes", "Axes",
             "Directions of the grid's three axes, one after another, for an oblique grid."),
      option(&Options::mask, "mask", "Field-of-view mask",
             "Sets the voxels outside the field of view to zero."),
      option(&Options::vendor_grid, "vendor-grid", "Scanner's own grid",
             "Uses the volume size and voxel size that the scanner's files give for the vendor's "
             "own software."),
  };
}

OptionSpecs machine_options() {
  constexpr double least_bytes = 1 << 20;
  constexpr double most_bytes = 1e15;
  return {
      option(&Options::backend, "backend", "Compute on",
             "Where to compute. auto uses an NVIDIA GPU if it can, and otherwise says why and uses "
             "the CPU. cuda stops with an error if no GPU is usable.",
             {.choices = {"auto", "cuda", "cpu"}}),
      option(&Options::devices, "devices", "GPUs",
             "The GPUs that share the work: all, or their numbers from 0, such as 0,2. Default: "
             "the fastest one."),
      option(&Options::threads, "threads", "CPU threads",
             "The number of CPU threads. Default: one for every processor.",
             {.minimum = 1, .maximum = 4096}),
      option(&Options::memory_limit_bytes, "memory-limit", "Memory limit",
             "The most working memory to use, such as 200M or 8G. Default: half of what is free.",
             {.minimum = least_bytes, .maximum = most_bytes, .type = OptionType::bytes}),
      option(&Options::gpu_memory_limit_bytes, "gpu-memory-limit", "GPU memory limit",
             "The most memory to use on each GPU, such as 6G. Default: most of what is free.",
             {.minimum = least_bytes, .maximum = most_bytes, .type = OptionType::bytes}),
      option(&Options::self_check, "self-check", "Self-check",
             "Examines every view for faults, and checks the finished volume against the "
             "projections."),
      option(&Options::detailed_profile, "detailed-profile", "Detailed profile",
             "Times each preprocessing step separately. The run is slower, and gives the same "
             "volume."),
  };
}

OptionSpecs all_options() {
  OptionSpecs all;
  const auto add = [&](const OptionSpecs& specs) {
    all.insert(all.end(), specs.begin(), specs.end());
  };
  add(in_group("input", input_options()));
  add(in_group("geometry", geometry_options()));
  for (const ProjectionStep& step : projection_steps()) add(step.options);
  add(method_options());
  add(trajectory_options());
  add(in_group("grid", grid_options()));
  add(in_group("machine", machine_options()));
  constexpr std::array<std::string_view, 8> groups{"input",  "geometry", "reduce", "corrections",
                                                   "filter", "method",   "grid",   "machine"};
  std::ranges::stable_sort(
      all, {}, [&](const OptionSpec& spec) { return std::ranges::find(groups, spec.group); });
  return all;
}

}  // namespace

std::span<const OptionSpec> option_table() {
  static const OptionSpecs table = all_options();
  return table;
}

const OptionSpec* find_option(std::string_view name) {
  const auto table = option_table();
  const auto found = std::ranges::find(table, name, &OptionSpec::name);
  return found == table.end() ? nullptr : &*found;
}

Options with_options(Options options,
                     std::initializer_list<std::pair<std::string_view, OptionValue>> settings) {
  for (const auto& [name, value] : settings) set_option(options, *find_option(name), value);
  return options;
}

std::vector<std::string> option_arguments(const Options& options) {
  std::vector<std::string> arguments;
  for (const OptionSpec& spec : option_table()) {
    const OptionValue value = spec.get(options);
    if (value == spec.get(Options{})) continue;
    if (const auto* flag = std::get_if<bool>(&value)) {
      arguments.push_back(fmt::format("--{}{}", *flag ? "" : "no-", spec.name));
      continue;
    }
    const auto* paths = std::get_if<std::vector<std::string>>(&value);
    for (const std::string& text :
         paths != nullptr ? *paths : std::vector{option_text(options, spec)}) {
      arguments.push_back(fmt::format("--{}={}", spec.name, text));
    }
  }
  return arguments;
}

const OptionSpec* changed_since_opening(const Scan& scan, const Options& then, const Options& now) {
  // The pitch turns a geometry file's millimetres into pixels, and settles a doubt about the
  // images'.
  const bool takes_pitch =
      !now.geometry_file.empty() ||
      (scan.facts.pixel_mm && scan.facts.pixel_mm->from == Provenance::assumed);
  for (const OptionSpec& spec : option_table()) {
    if (spec.name == "pixel" && !takes_pitch) continue;
    if (spec.on_opening && spec.get(then) != spec.get(now)) return &spec;
  }
  return nullptr;
}

}  // namespace feldspar
