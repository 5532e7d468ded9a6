#include <CLI/ExtraValidators.hpp>

#include "app/commands.h"
#include "app/console.h"
#include "recon/base/os/file.h"
#include "recon/base/text.h"
#include "recon/catalogue/option_table.h"
#include "recon/engine/reconstructor.h"
#include "recon/io/rtk_projections.h"
#include "recon/io/volumes/volume_reader.h"
#include "recon/io/writers/volume_writer.h"
#include "recon/preprocess/steps/linearisation.h"
#include "recon/preprocess/steps/reduction.h"

namespace feldspar {
namespace {

struct RtkfdkArguments {
  RtkInput input;
  std::string geometry, path, output, like;
  std::string hardware = "cpu";
  bool verbose = false, nodisplaced = false;
  double short_deg = 20, pad = 0, hann = 0;
  Numbers wpc, size, dimension, spacing{1}, origin, direction;
  /// Each with the value at which it does nothing, if it has one.
  std::vector<std::pair<const CLI::Option*, std::optional<double>>> unsupported;
};

void set(Options& options, std::string_view name, const Numbers& values) {
  set_option(options, *find_option(name), values);
}

/// A short list is filled from its first value.
Numbers three(Numbers values) {
  values.resize(3, double{values.front()});
  return values;
}

void set_output_grid(Options& options, const RtkfdkArguments& arguments) {
  if (!arguments.like.empty()) return set_grid(options, read_grid(to_path(arguments.like)));
  const Numbers& stated = arguments.size.empty() ? arguments.dimension : arguments.size;
  const Numbers size = three(stated.empty() ? Numbers{256} : stated);
  const Numbers spacing = three(arguments.spacing);
  Numbers origin = arguments.origin;
  while (origin.size() < 3)
    origin.push_back(-spacing[origin.size()] * (size[origin.size()] - 1) / 2);
  set(options, "size", size);
  set(options, "spacing", spacing);
  set(options, "origin", origin);
  // The matrix is given by rows, and its columns are the axes.
  if (const Numbers& m = arguments.direction; !m.empty()) {
    set(options, "axes", {m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8]});
  }
}

Options options_of(const RtkfdkArguments& arguments) {
  Options options;
  options.backend = arguments.hardware == "cuda" ? BackendChoice::cuda : BackendChoice::cpu;
  options.mask = false;
  if (arguments.nodisplaced) options = with_options(options, {{"offset-detector", "off"}});
  set(options, "short-scan-gap", {std::min(arguments.short_deg, 360.0)});
  set(options, "pad", {arguments.pad});
  if (arguments.hann > 0) {
    options = with_options(options, {{"window", "hann"}});
    set(options, "cutoff", {std::min(arguments.hann, 1.0)});
  }
  const std::vector<int>& bins = arguments.input.binning;
  for (std::size_t axis = 0; axis < 2 && axis < bins.size(); ++axis)
    options.edit<Reduction>().binning[axis] = bins[axis];
  options.edit<Linearisation>().polynomial = arguments.wpc;
  set_output_grid(options, arguments);
  return options;
}

void refuse_unsupported(const RtkfdkArguments& arguments) {
  for (const auto& [flag, idle] : arguments.unsupported) {
    for (const std::string& value : flag->results()) {
      if (idle && parse_number(value) == idle) continue;
      throw input_error(
          fmt::format("rtkfdk's {} is not supported.", "--" + flag->get_single_name()),
          "Leave it out. docs/rtkfdk.md names what Feldspar has in its place.");
    }
  }
}

void rtkfdk(RtkfdkArguments& arguments) {
  const std::stop_token stop = interrupt_token();
  refuse_unsupported(arguments);
  const Options options = options_of(arguments);
  arguments.input.geometry = to_path(arguments.geometry);
  arguments.input.path = to_path(arguments.path);
  const Scan scan = open_as_rtk(arguments.input);
  const auto sink = open_volume_sink(to_path(arguments.output), {.overwrite = true});

  Console console;
  const Events warnings{.note = [](const Note& note) {
    if (note.severity == Severity::warning) print_note(note);
  }};
  const Profile profile = Reconstructor().run_checked(
      scan, options, *sink, stop, arguments.verbose ? console.events() : warnings);
  console.clear_bar();
  if (!arguments.verbose) return;
  fmt::print(stderr, "Wrote {} from {} views in {:.2f} s.\n", arguments.output,
             profile.workload.views, profile.wall_s);
}

template <typename T>
CLI::Option* add_list(CLI::App& command, const char* name, std::vector<T>& values,
                      const char* help) {
  return command.add_option(name, values, help)->delimiter(',')->type_name("N,…");
}

void add_input_flags(CLI::App& command, RtkfdkArguments& arguments) {
  RtkInput& input = arguments.input;
  command.add_option("-p,--path", arguments.path, "Folder of the projections.")->required();
  command.add_option("-r,--regexp", input.regexp, "Pattern of their names.")->required();
  command.add_flag("--nsort", input.nsort, "Sorts the matches as numbers.");
  command.add_option("--submatch", input.submatch, "Group of the pattern to sort by.")
      ->check(CLI::Range(0, 9).description(""));
  add_list(command, "--neworigin", input.neworigin, "Replaces the images' origin.");
  add_list(command, "--newspacing", input.newspacing, "Replaces their spacing.");
  add_list(command, "--newdirection", input.newdirection, "Replaces their direction.");
  const auto pixels = [](int least) { return CLI::Range(least, 1 << 14).description(""); };
  add_list(command, "--lowercrop", input.lowercrop, "First columns and rows to drop.")
      ->check(pixels(0));
  add_list(command, "--uppercrop", input.uppercrop, "Last columns and rows to drop.")
      ->check(pixels(0));
  add_list(command, "--binning", input.binning, "Columns and rows to average.")->check(pixels(1));
  command.add_flag("--nolineint", input.nolineint, "Takes no logarithm.");
  command.add_option("--i0", input.i0, "Open-beam level; 0 estimates it.");
  command.add_option("--idark", input.idark, "Dark level, used with --i0.");
  add_list(command, "--wpc", arguments.wpc, "Water precorrection polynomial.");
}

void add_method_flags(CLI::App& command, RtkfdkArguments& arguments) {
  command.add_option("--hardware", arguments.hardware, "Default: cpu.")
      ->check(CLI::IsMember({"cpu", "cuda"}));
  command.add_flag("--nodisplaced", arguments.nodisplaced, "No offset-detector weights.");
  command.add_option("--short", arguments.short_deg, "Gap in degrees that makes a short scan.");
  command.add_option("--pad", arguments.pad, "Truncation padding, as a share of the width.");
  command.add_option("--hann", arguments.hann, "Cut-off of a Hann window; 0 is none.");
  add_list(command, "--size", arguments.size, "Voxels. Default: 256.");
  add_list(command, "--dimension", arguments.dimension, "Older name of --size.");
  add_list(command, "--spacing", arguments.spacing, "In mm. Default: 1.");
  add_list(command, "--origin", arguments.origin, "Default: centred.")->expected(1, 3);
  add_list(command, "--direction", arguments.direction, "Nine values, by rows.")->expected(9);
  command.add_option("--like", arguments.like, "Takes the grid from this image.");
}

void add_idle_flags(CLI::App& command, RtkfdkArguments& arguments) {
  const char* planned = "Without effect: memory is planned.";
  command.add_flag("-l,--lowmem")->description(planned);
  command.add_option("-d,--divisions")->description(planned);
  command.add_option("--subsetsize")->description(planned);
  const auto refuse = [&](const char* name, std::optional<double> idle) {
    arguments.unsupported.emplace_back(
        command.add_option(name)->delimiter(',')->take_all()->group(""), idle);
  };
  for (const char* name : {"--hannY", "--spr", "--component", "--radius", "--multiplier"})
    refuse(name, 0);
  for (const char* name : {"--signal", "--dvf", "--nonneg", "--airthres", "--config"})
    refuse(name, {});
}

}  // namespace

void add_rtkfdk_command(CLI::App& app) {
  const auto arguments = std::make_shared<RtkfdkArguments>();
  CLI::App& command =
      *app.add_subcommand("rtkfdk", "Stands in for RTK's rtkfdk, with its flags and defaults.");
  command.set_version_flag("-V,--version", app.version());
  command.add_option("-g,--geometry", arguments->geometry, "RTK's XML.")->required();
  command.add_option("-o,--output", arguments->output, "The volume, which is replaced.")
      ->required();
  command.add_flag("-v,--verbose", arguments->verbose, "Shows notes and progress.");
  add_input_flags(command, *arguments);
  add_method_flags(command, *arguments);
  add_idle_flags(command, *arguments);
  command.callback([arguments] { rtkfdk(*arguments); });
}

}  // namespace feldspar
