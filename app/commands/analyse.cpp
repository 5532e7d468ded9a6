#include <fmt/format.h>

#include "app/commands.h"
#include "app/console.h"
#include "app/option_flags.h"
#include "recon/analysis/part/results.h"
#include "recon/analysis/surface/mesh_files.h"
#include "recon/base/parallel.h"
#include "recon/base/text.h"
#include "recon/io/input_file.h"
#include "recon/io/writers/output_claim.h"
#include "recon/io/writers/volume_writer.h"

namespace feldspar {
namespace {

struct AnalyseArguments {
  std::string volume, report, pattern, saved_pattern, mesh, labels, thickness_map;
  std::vector<std::string> minima, maxima;
  OptionFlags flags;
  bool json = false, overwrite = false, require_pass = false, quiet = false;
};

class AnalyseCommand {
 public:
  explicit AnalyseCommand(const AnalyseArguments& arguments) : arguments_(arguments) {
    if (!arguments.pattern.empty()) plan_ = load_template(to_path(arguments.pattern));
    options_.edit<AnalysisOptions>() = plan_.options;
    arguments.flags.apply(options_);
    plan_.options = options_.of<AnalysisOptions>();
    plan_.options.thickness |= !arguments.thickness_map.empty();
    add_limits(arguments.minima, &Limit::minimum, plan_);
    add_limits(arguments.maxima, &Limit::maximum, plan_);
    check_plan(plan_);
    if (arguments.require_pass && plan_.limits.empty())
      throw input_error("--require-pass needs limits.",
                        "Give --minimum, --maximum or a template that has them.");
    check_names();
  }

  /// Returns whether the limits are met.
  bool run() const {
    bool passes = false;
    with_threads(allowed_threads(options_.threads), [&] {
      const QaSubject subject = open_for_analysis(to_path(arguments_.volume),
                                                  options_.memory_limit_bytes, interrupt_token());
      Console console;
      Work work{analysis_memory_bytes(subject.volume, options_.memory_limit_bytes),
                interrupt_token()};
      if (!arguments_.quiet)
        work.progress = [&](std::string_view step, double share) {
          console.show_step(step, share);
        };
      const Analysis analysis = analysed(subject, work);
      const JudgedAnalysis judged{analysis, figures_of(analysis, plan_.limits)};
      save(judged, subject, work);
      console.clear_bar();
      print(judged);
      passes = judge(judged.figures) == Judgement::pass;
    });
    return passes;
  }

 private:
  void check_names() const {
    const fs::path volume = to_path(arguments_.volume), report = to_path(arguments_.report);
    if (!arguments_.mesh.empty()) check_mesh_name(to_path(arguments_.mesh));
    std::vector<fs::path> outputs{to_path(arguments_.mesh), to_path(arguments_.saved_pattern)},
        inputs = input_files(plan_);
    for (const std::string& name : {arguments_.labels, arguments_.thickness_map}) {
      if (!name.empty())
        std::ranges::copy(volume_files(to_path(name)), std::back_inserter(outputs));
    }
    if (!report.empty())
      std::ranges::copy(AnalysisFiles(report).paths, std::back_inserter(outputs));
    std::ranges::copy(input_files(volume, std::nullopt), std::back_inserter(inputs));
    if (arguments_.pattern != arguments_.saved_pattern)
      inputs.push_back(to_path(arguments_.pattern));
    check_outputs(outputs, {}, inputs);
    if (report.has_extension() && std::ranges::count(outputs, report) > 0)
      check_outputs({}, AnalysisFiles(report).beside(report), {});
    for (const fs::path& output : outputs) {
      if (output.empty()) continue;
      require_replaceable(output, arguments_.overwrite);
      if (!fs::is_directory(folder_of(output)))
        throw output_error(fmt::format("The folder of {} does not exist.", path_text(output)),
                           "Make it first.");
    }
  }

  Analysis analysed(const QaSubject& subject, const Work& work) const {
    const auto map =
        arguments_.thickness_map.empty()
            ? nullptr
            : open_volume_sink(to_path(arguments_.thickness_map),
                               {.overwrite = arguments_.overwrite, .given_no_unit = true});
    try {
      Analysis analysis = analyse(subject.volume, plan_.options, work, map.get());
      if (map && analysis.thickness) map->commit();
      add_volume_warnings(subject, analysis);
      return analysis;
    } catch (const Error& error) {
      if (error.id() != "no-material") throw;
      throw input_error(fmt::format("{}: {}", arguments_.volume, error.what()), error.remedy());
    }
  }

  void save(const JudgedAnalysis& judged, const QaSubject& subject, const Work& work) const {
    if (!arguments_.saved_pattern.empty()) save_template(to_path(arguments_.saved_pattern), plan_);
    if (!arguments_.mesh.empty())
      write_mesh(height_field(*judged.analysis.segmentation), to_path(arguments_.mesh), work);
    if (!arguments_.labels.empty())
      write_labels(judged.analysis, to_path(arguments_.labels), arguments_.overwrite, work);
    if (!arguments_.report.empty())
      save_analysis(judged, subject, AnalysisFiles(to_path(arguments_.report)), work.stop);
  }

  void print(const JudgedAnalysis& judged) const {
    for (const Note& note : judged.analysis.notes) {
      if (!arguments_.quiet || note.severity == Severity::warning) print_note(note);
    }
    if (arguments_.json) return fmt::print("{}", analysis_json(judged));
    for (const Figure& figure : judged.figures) {
      const bool limited = figure.judgement() != Judgement::no_limit;
      fmt::print("{}\n", trimmed(fmt::format(
                             "{:<28}{:<18}{}", figure.label, figure.text(),
                             limited ? fmt::format("{} ({})", judgement_name(figure.judgement()),
                                                   figure.limit_text())
                                     : "")));
    }
  }

  const AnalyseArguments& arguments_;
  AnalysisPlan plan_;
  Options options_;
};

}  // namespace

void add_analyse_command(CLI::App& app) {
  const auto arguments = std::make_shared<AnalyseArguments>();
  CLI::App& command = *app.add_subcommand(
      "analyse", "Measures a part's pores, walls and dimensions, and compares it with CAD.");
  command.alias("analyze");
  add_value(command, "volume", "VOLUME", arguments->volume,
            "The volume to analyse, with grey values or already segmented. All positions are in "
            "mm, in the volume's own coordinates.")
      ->required();
  add_value(command, "-o,--output", "REPORT", arguments->report,
            "Writes REPORT.pdf, REPORT.json and REPORT.csv.");
  add_value(command, "--template", "FILE", arguments->pattern,
            "Takes the settings and limits from this template. Flags override it.");
  add_value(command, "--save-template", "FILE", arguments->saved_pattern,
            "Saves this analysis with its limits, for other volumes and for batch.");
  add_value(command, "--mesh", "FILE", arguments->mesh, "Writes the surface as .stl or .ply.");
  add_value(
      command, "--save-labels", "FILE", arguments->labels,
      "Writes a label volume in which each pore has its own number. Without --pores it numbers the "
      "inclusions, or else the particles; with none of these, the material is 1.");
  add_value(command, "--thickness-map", "FILE", arguments->thickness_map,
            "Writes a volume of the wall thickness in mm.");
  add_value(command, "--minimum", "NAME=N", arguments->minima,
            "A figure's lower limit, such as thickness_minimum_mm=1.5. It may be repeated.")
      ->allow_extra_args(false);
  add_value(command, "--maximum", "NAME=N", arguments->maxima,
            "A figure's upper limit, such as porosity=0.5%. It may be repeated.")
      ->allow_extra_args(false);
  command.add_flag("--require-pass", arguments->require_pass,
                   "Exits with status 1 unless every limit is met.");
  command.add_flag("--json", arguments->json, "Prints all results as JSON instead of the figures.");
  command.add_flag("--overwrite", arguments->overwrite, "Replaces existing files.");
  command.add_flag("-q,--quiet", arguments->quiet,
                   "Hides the progress and the notes. Warnings are still printed.");
  arguments->flags.add_all(command, analysis_options());
  command.get_option("--fit")->type_name("SHAPE:X,Y,Z[,R]");
  arguments->flags.add_named(command, {"memory-limit", "threads"});
  command.callback([arguments] {
    if (!AnalyseCommand(*arguments).run() && arguments->require_pass) throw CLI::RuntimeError(1);
  });
}

}  // namespace feldspar
