#include <fmt/format.h>

#include <CLI/ExtraValidators.hpp>
#include <algorithm>

#include "app/commands.h"
#include "app/console.h"
#include "app/option_flags.h"
#include "recon/analysis/catphan/catphan.h"
#include "recon/analysis/quality/calibration.h"
#include "recon/analysis/quality/measurement_files.h"
#include "recon/base/os/file.h"
#include "recon/base/text.h"
#include "recon/volume/slice_axes.h"

namespace feldspar {
namespace {

constexpr int limits_not_met = 1;

struct QaArguments {
  std::string volume, report, limits, measurements, csv;
  std::optional<double> height_mm;
  std::string axis, phantom, verdict, known_length;
  SignOff sign_off;
  OptionFlags flags;
  bool overwrite = false, json = false, require_pass = false;
};

QaSubject with_known_length(const QaSubject& subject, std::string_view setting) {
  const std::size_t equals = setting.rfind('=');
  const auto found = std::ranges::find(subject.measurements, trimmed(setting.substr(0, equals)),
                                       &Measurement::name);
  const std::optional<double> length_mm = parse_number(setting.substr(equals + 1));
  if (found == subject.measurements.end() || !length_mm) {
    throw input_error(fmt::format("--known-length {} names no measurement and length.", setting),
                      "Write NAME=MM, with the name of one of the volume's measurements.");
  }
  const double factor = calibration_factor(*found, *length_mm);
  QaSubject result = calibrated(subject, factor, interrupt_token());
  result.name += fmt::format(", with lengths calibrated by a factor of {:.6g}", factor);
  fmt::print(stderr, "Calibrated by a factor of {:.6g}, the voxel size is {:.6g} mm.\n", factor,
             result.volume.grid().spacing.x);
  return result;
}

QaSubject open_subject(const QaArguments& arguments) {
  Options options;
  arguments.flags.apply(options);
  QaSubject subject =
      open_qa_subject(to_path(arguments.volume), options.memory_limit_bytes, interrupt_token());
  if (!arguments.axis.empty())
    subject.frame = arguments.axis == "y" ? Frame::axis_y : Frame::axis_z;
  if (!arguments.measurements.empty()) {
    subject.measurements = load_measurements(to_path(arguments.measurements));
  }
  return arguments.known_length.empty() ? subject
                                        : with_known_length(subject, arguments.known_length);
}

QaReport assessed(const QaSubject& subject, const QaArguments& arguments) {
  if (arguments.phantom.empty()) return assess(subject, arguments.height_mm, interrupt_token());
  const PlaneAxes axes = slice_axes(SliceKind::axial, subject.frame);
  const Catphan catphan = measure_catphan(subject.volume, axes, interrupt_token());
  const double height_mm =
      catphan.uniform.value_or(catphan.pose).centre[nearest_axis(axes.normal())];
  QaReport report = assess(subject, arguments.height_mm.value_or(height_mm), interrupt_token());
  report.section = catphan_section(catphan, subject.volume);
  return report;
}

void print_figures(const QaReport& report) {
  for (const ReportTable& table : report.section.tables) {
    fmt::print("{}\n", table.title);
    for (const std::vector<std::string>& row : table.rows) fmt::print("{:<32}{}\n", row[0], row[1]);
    fmt::print("\n");
  }
  for (const MetricSpec& spec : metric_table) {
    if (!report.with_quality) break;
    const std::optional<double> value = report.quality.values[spec.metric];
    const Judgement judgement = report.limits[spec.metric].judge(value);
    const std::string line =
        fmt::format("{:<16}{:>10} {:<7}{}", spec.label, metric_text(value),
                    value ? spec.unit_for(report.subject.volume.unit()) : "",
                    judgement == Judgement::no_limit ? "" : judgement_name(judgement));
    fmt::print("{}\n", trimmed(line));
  }
  for (std::size_t index = 0; index < report.readings.size(); ++index) {
    fmt::print("{:<16}{}\n", report.subject.measurements[index].name + ' ',
               reading_text(report.subject.measurements[index], report.readings[index],
                            report.subject.volume.unit()));
  }
}

void qa(const QaArguments& arguments) {
  // What can be refused without reading the volume is refused first.
  const bool saves = !arguments.report.empty();
  const ReportFiles files =
      saves ? report_files(to_path(arguments.report), arguments.overwrite) : ReportFiles{};
  const Limits limits =
      arguments.limits.empty() ? Limits{} : load_limits(to_path(arguments.limits));
  if (!arguments.overwrite && std::filesystem::exists(to_path(arguments.csv))) {
    throw output_error(arguments.csv + " already exists.",
                       "Choose another name, or add --overwrite.");
  }

  const QaSubject subject = open_subject(arguments);
  std::vector<fs::path> inputs = input_files(to_path(arguments.volume), subject.recipe);
  inputs.insert(inputs.end(), {to_path(arguments.limits), to_path(arguments.measurements)});
  check_outputs({files.pdf, files.json, to_path(arguments.csv)},
                side_files_of_export(to_path(arguments.csv), subject.measurements), inputs);
  QaReport report = assessed(subject, arguments);
  report.limits = limits;
  // The phantom has figures of its own for the same things.
  report.with_quality = arguments.phantom.empty() || !arguments.limits.empty();
  report.sign_off = arguments.sign_off;
  if (!arguments.verdict.empty()) {
    report.sign_off.verdict =
        arguments.verdict == "accepted" ? Verdict::accepted : Verdict::rejected;
  }
  report.checksums = input_checksums(report.subject, interrupt_token());
  if (saves) save_qa_report(report, files);
  if (!arguments.csv.empty()) {
    export_measurements(to_path(arguments.csv), report.subject.volume, report.subject.measurements);
  }

  for (const Note& note : report.findings()) print_note(note);
  if (arguments.json) {
    fmt::print("{}", qa_report_json(report));
  } else {
    print_figures(report);
  }
  if (saves) fmt::print(stderr, "Wrote {} and {}.\n", path_text(files.pdf), path_text(files.json));
  if (arguments.require_pass && judge(limits, report.quality.values) != Judgement::pass) {
    throw CLI::RuntimeError(limits_not_met);
  }
}

}  // namespace

void add_qa_command(CLI::App& app) {
  const auto arguments = std::make_shared<QaArguments>();
  CLI::App& command = *app.add_subcommand("qa", "Measures a volume's quality and writes a report.");
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type);
  };
  add("volume", arguments->volume, "VOLUME",
      "The volume to measure. Its recipe and measurements are read too, if they are beside it.")
      ->required();
  add("-o,--output", arguments->report, "REPORT", "Writes REPORT.pdf and REPORT.json.");
  add("--phantom", arguments->phantom, "NAME",
      "Finds and measures the modules of a CatPhan 504 or 604.")
      ->transform(CLI::IsMember({"catphan"}, CLI::ignore_case));
  CLI::Option* limits =
      add("--limits", arguments->limits, "FILE",
          "A file of pass and fail limits, as saved on the window's Quality page.");
  add("--height", arguments->height_mm, "MM",
      "The position of the measured slice along the rotation axis. Default: the middle.");
  add("--axis", arguments->axis, "AXIS",
      "The rotation axis. Default: the scan's, or z if it is unknown.")
      ->transform(CLI::IsMember({"z", "y"}, CLI::ignore_case));
  add("--measurements", arguments->measurements, "FILE",
      "Repeats on this volume the measurements in another volume's .measurements.json.");
  add("--known-length", arguments->known_length, "NAME=MM",
      "First calibrates the voxel size, so that the measurement called NAME has this true length.");
  add("--csv", arguments->csv, "FILE", "Also writes the measurements to this CSV file.");
  add("--operator", arguments->sign_off.operator_name, "NAME",
      "The operator's name, for the report.");
  add("--verdict", arguments->verdict, "WORD", "The operator's verdict, for the report.")
      ->transform(CLI::IsMember({"accepted", "rejected"}, CLI::ignore_case));
  add("--notes", arguments->sign_off.notes, "TEXT", "The operator's notes, for the report.");
  command
      .add_flag("--require-pass", arguments->require_pass,
                "Exits with status 1 unless every limit is met.")
      ->needs(limits);
  command.add_flag("--json", arguments->json, "Prints the JSON report instead of the table.");
  command.add_flag("--overwrite", arguments->overwrite, "Replaces existing reports.");
  arguments->flags.add_named(command, {"memory-limit"});
  command.callback([arguments] { qa(*arguments); });
}

}  // namespace feldspar
