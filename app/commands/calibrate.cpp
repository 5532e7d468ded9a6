#include <CLI/ExtraValidators.hpp>
#include <nlohmann/json.hpp>

#include "app/commands.h"
#include "app/console.h"
#include "app/scan_argument.h"
#include "recon/base/os/file.h"
#include "recon/io/scan_files.h"
#include "recon/mend/calibration.h"
#include "recon/run/presets.h"

namespace feldspar {
namespace {

struct CalibrateArguments {
  std::string scan, save, preset;
  double length_mm = 0;
  bool json = false;
  OptionFlags flags;
};

void calibrate(const CalibrateArguments& arguments) {
  check_saved_recipe_name(arguments.save);
  auto [recipe, scan] = open_named_scan(arguments.scan, arguments.flags);
  check_outputs({to_path(arguments.save)}, {}, input_files(scan, recipe.options));
  const BallCalibration found =
      calibrate_by_balls(scan, recipe.options, arguments.length_mm, interrupt_token());
  const CircularScan& circle = found.circle;
  const auto kept = [](double value) { return std::round(value * 1e4) / 1e4 + 0.0; };
  Options& options = recipe.options;
  const ScanFacts stated = describe(scan, options);
  options.pixel_mm = stated.pixel_mm->value;
  options.source_to_axis_mm = kept(circle.source_to_axis_mm);
  options.source_to_detector_mm = kept(circle.source_to_detector_mm);
  options.axis_offset_px = {kept(circle.axis_offset_px)};
  options.central_row_px = kept(*circle.central_row_px);
  options.tilt_deg = {kept(circle.tilt_deg)};
  options.arc_deg = kept(found.arc_deg);
  options.estimates_arc = false;
  options.direction.reset();
  const double magnification = circle.source_to_detector_mm / circle.source_to_axis_mm;
  if (arguments.json) {
    const nlohmann::ordered_json json{
        {"format_version", 1},
        {"source_to_axis_mm", *options.source_to_axis_mm},
        {"source_to_detector_mm", *options.source_to_detector_mm},
        {"magnification", magnification},
        {"magnification_error", magnification * found.magnification_error},
        {"axis_offset_px", *options.axis_offset_px.value},
        {"central_row_px", *options.central_row_px},
        {"tilt_deg", *options.tilt_deg.value},
        {"arc_deg", *options.arc_deg},
        {"balls", found.balls},
        {"residual_px", found.residual_px}};
    fmt::print("{}\n", json.dump(2));
  } else {
    fmt::print(
        "{} balls fit within {:.3f} pixels. The magnification is {:.5f}; noise alone moves it by "
        "{:.1g}.\n"
        "Reconstruct with: --source-to-axis={} --source-to-detector={} --axis-offset={} "
        "--central-row={} --tilt={} --arc={}\n",
        found.balls, found.residual_px, magnification, magnification * found.magnification_error,
        *options.source_to_axis_mm, *options.source_to_detector_mm, *options.axis_offset_px.value,
        *options.central_row_px, *options.tilt_deg.value, *options.arc_deg);
  }
  if (!arguments.save.empty()) save_recipe(to_path(arguments.save), recipe);
  if (!arguments.preset.empty()) save_preset(arguments.preset, recipe, stated);
}

}  // namespace

void add_calibrate_command(CLI::App& app) {
  const auto arguments = std::make_shared<CalibrateArguments>();
  CLI::App& command =
      *app.add_subcommand("calibrate", "Finds the geometry from a scan of small, dense balls.");
  add_scan_argument(command, arguments->scan, "The distances need not be known.");
  add_value(command, "--length", "MM", arguments->length_mm,
            "The distance between the centres of the two balls that lie farthest apart.")
      ->check(CLI::Range(1e-4, 1e5).description(""))
      ->required();
  command.add_flag("--json", arguments->json, "Prints the result as JSON.");
  add_value(command, "--save-preset", "NAME", arguments->preset,
            "Saves the geometry as a preset, which reconstruct takes with --preset.");
  add_value(command, "--save", "FILE.toml", arguments->save,
            "Saves a recipe of the scan with that geometry.");
  arguments->flags.add_to(command, {"input", "geometry"});
  command.callback([arguments] { calibrate(*arguments); });
}

}  // namespace feldspar
