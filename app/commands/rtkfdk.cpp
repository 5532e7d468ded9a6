#include <CLI/ExtraValidators.hpp>

#include "app/commands.h"
#include "app/console.h"
#include "recon/base/os/file.h"
#include "recon/base/os/system.h"
#include "recon/base/text.h"
#include "recon/catalogue/option_table.h"
#include "recon/engine/reconstructor.h"
#include "recon/engine/warped_fdk.h"
#include "recon/io/rtk_projections.h"
#include "recon/io/text/key_values.h"
#include "recon/io/text/text_table.h"
#include "recon/io/volumes/volume_reader.h"
#include "recon/io/writers/volume_writer.h"
#include "recon/preprocess/steps/linearisation.h"

namespace feldspar {
namespace {

struct RtkfdkArguments {
  RtkInput input;
  std::string geometry, path, output, like, signal, dvf;
  std::string hardware = "cpu";
  bool verbose = false, nodisplaced = false;
  double short_deg = 20, pad = 0, hann = 0, hann_y = 0;
  Numbers wpc, size, dimension, spacing{1}, origin, direction;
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
  if (arguments.hann_y > 0) set(options, "axial-cutoff", {std::min(arguments.hann_y, 1.0)});
  options.edit<Linearisation>().polynomial = arguments.wpc;
  set_output_grid(options, arguments);
  return options;
}

void follow_deformation(const RtkfdkArguments& arguments, const Scan& scan, const Options& options,
                        const std::stop_token& stop) {
  const fs::path signal = to_path(arguments.signal);
  const TextTable table(signal);
  const std::vector<double> phases = table.column(table.number_columns().back());
  if (std::ssize(phases) < scan.projections->layout().views ||
      !std::ranges::all_of(phases, [](double phase) { return phase >= 0 && phase < 1; }))
    throw bad_file(signal, "has no phase from 0 up to 1 for every view", "Give one on each line.");
  const Job job = Reconstructor().prepare(scan, options, stop);
  if (job.grid.voxels() > available_host_bytes() / 8)
    throw machine_error("With --dvf the volume must fit in memory, and this one does not.",
                        "Choose a smaller grid.");
  write_volume(to_path(arguments.output),
               warped_fdk(job, read_deformation(to_path(arguments.dvf)), phases, stop),
               {.overwrite = true});
}

void rtkfdk(RtkfdkArguments& arguments) {
  const std::stop_token stop = interrupt_token();

  const Options options = options_of(arguments);
  arguments.input.geometry = to_path(arguments.geometry);
  arguments.input.path = to_path(arguments.path);
  const Scan scan = open_as_rtk(arguments.input);
  if (!arguments.dvf.empty()) return follow_deformation(arguments, scan, options, stop);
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
  command.add_option("-p,--path", arguments.path, "The folder that holds the projections.")
      ->required();
  command
      .add_option("-r,--regexp", input.regexp,
                  "A regular expression that the projections' file names match.")
      ->required();
  command.add_flag("--nsort", input.nsort, "Sorts the matching files in numerical order.");
  command
      .add_option("--submatch", input.submatch,
                  "The group of the regular expression by which the files are sorted.")
      ->check(CLI::Range(0, 9).description(""));
  add_list(command, "--neworigin", input.neworigin, "Replaces the images' origin.");
  add_list(command, "--newspacing", input.newspacing, "Replaces the images' pixel spacing.");
  add_list(command, "--newdirection", input.newdirection, "Replaces the images' direction matrix.");
  const auto pixels = [](int least) { return CLI::Range(least, 1 << 14).description(""); };
  add_list(command, "--lowercrop", input.lowercrop,
           "The number of columns and rows to drop at the start of each image.")
      ->check(pixels(0));
  add_list(command, "--uppercrop", input.uppercrop,
           "The number of columns and rows to drop at the end of each image.")
      ->check(pixels(0));
  add_list(command, "--binning", input.binning,
           "The number of columns and rows to average into one pixel.")
      ->check(pixels(1));
  command.add_flag("--nolineint", input.nolineint,
                   "Uses the pixel values as they are, without taking the logarithm.");
  command.add_option("--i0", input.i0, "Open-beam level; 0 estimates it for each view.");
  command.add_option("--idark", input.idark, "Dark level, used with --i0.");
  add_list(command, "--wpc", arguments.wpc, "Water precorrection polynomial.");
  command
      .add_option("--component", input.component,
                  "The value to take from each pixel of a vector image, from 0.")
      ->check(CLI::Range(0, 3).description(""));
  add_list(command, "--radius", input.radius,
           "The radius of a conditional median filter, in columns, rows and views.")
      ->check(CLI::Range(0, 10).description(""));
  command.add_option("--multiplier", input.multiplier,
                     "The median filter replaces a pixel that is off by more than this many "
                     "standard deviations. Default: 1.");
  command.add_option("--spr", input.spr,
                     "The scatter-to-primary ratio for Boellaard's scatter correction.");
  command.add_option("--nonneg", input.nonneg,
                     "The lowest pixel value that the scatter correction may leave. Default: 20.");
  command.add_option(
      "--airthres", input.airthres,
      "The scatter correction treats pixels above this value as air. Default: 32000.");
}

void add_method_flags(CLI::App& command, RtkfdkArguments& arguments) {
  command.add_option("--hardware", arguments.hardware, "Where to compute. Default: cpu.")
      ->check(CLI::IsMember({"cpu", "cuda"}));
  command.add_flag("--nodisplaced", arguments.nodisplaced,
                   "Turns off the weighting for an offset (displaced) detector.");
  command.add_option("--short", arguments.short_deg,
                     "A gap in the angles of this many degrees makes the scan a short scan.");
  command.add_option("--pad", arguments.pad,
                     "Padding against truncation, as a fraction of the detector's width.");
  command.add_option("--hann", arguments.hann,
                     "The cut-off frequency of a Hann window on the ramp filter. 0 is off.");
  command.add_option("--hannY", arguments.hann_y,
                     "The cut-off frequency of a Hann window along the rotation axis. 0 is off.");
  CLI::Option* signal =
      command.add_option("--signal", arguments.signal,
                         "For motion compensation, a file with each view's phase, from 0 up to 1.");
  signal->needs(command
                    .add_option("--dvf", arguments.dvf,
                                "For motion compensation, a 4D displacement vector field with one "
                                "volume for each phase.")
                    ->needs(signal));
  add_list(command, "--size", arguments.size, "The volume's size in voxels. Default: 256.");
  add_list(command, "--dimension", arguments.dimension, "Older name of --size.");
  add_list(command, "--spacing", arguments.spacing, "The voxel size in mm. Default: 1.");
  add_list(command, "--origin", arguments.origin,
           "The centre of the first voxel, in mm. Default: the volume is centred.")
      ->expected(1, 3);
  add_list(command, "--direction", arguments.direction,
           "The volume's direction matrix, as nine values row by row.")
      ->expected(9);
  command.add_option("--like", arguments.like, "Takes the grid from this image.");
}

void add_idle_flags(CLI::App& command) {
  const char* planned =
      "Accepted for compatibility. It has no effect, because Feldspar plans its own memory.";
  command.add_flag("-l,--lowmem")->description(planned);
  command.add_option("-d,--divisions")->description(planned);
  command.add_option("--subsetsize")->description(planned);
  command.add_option("--config")
      ->description("File of further flags, one on each line; the command line overrides it.");
}

}  // namespace

std::vector<std::string> with_rtkfdk_config(std::vector<std::string> words) {
  const auto given = [&](const std::string& flag) {
    return std::ranges::find_if(words, [&](const std::string& word) {
      return word == flag || word.starts_with(flag + '=');
    });
  };
  const auto config = given("--config");
  if (words.size() < 3 || words[1] != "rtkfdk" || config == words.end() ||
      (*config == "--config" && config + 1 == words.end()))
    return words;
  const std::string text = without_remarks(read_text(
      to_path(*config == "--config" ? config[1] : config->substr(config->find('=') + 1))));
  const std::map<std::string, std::string> letters{{"geometry", "-g"}, {"output", "-o"},
                                                   {"path", "-p"},     {"regexp", "-r"},
                                                   {"verbose", "-v"},  {"divisions", "-d"}};
  for (std::string_view line : split(text, "\n")) {
    line = trimmed(line);
    const std::string name(line.substr(0, line.find_first_of(" \t=")));
    if (name.empty() || given("--" + name) != words.end() ||
        (letters.contains(name) && given(letters.at(name)) != words.end()))
      continue;
    const std::size_t start = line.find_first_not_of(" \t=\"", name.size());
    words.push_back(start == line.npos
                        ? "--" + name
                        : fmt::format("--{}={}", name,
                                      line.substr(start, line.find_last_not_of('"') + 1 - start)));
  }
  return words;
}

void add_rtkfdk_command(CLI::App& app) {
  const auto arguments = std::make_shared<RtkfdkArguments>();
  CLI::App& command =
      *app.add_subcommand("rtkfdk", "Stands in for RTK's rtkfdk, with its flags and defaults.");
  command.set_version_flag("-V,--version", app.version());
  command.add_option("-g,--geometry", arguments->geometry, "The geometry, as an RTK XML file.")
      ->required();
  command
      .add_option("-o,--output", arguments->output,
                  "The volume to write. An existing file is replaced.")
      ->required();
  command.add_flag("-v,--verbose", arguments->verbose, "Shows notes and progress.");
  add_input_flags(command, *arguments);
  add_method_flags(command, *arguments);
  add_idle_flags(command);
  command.callback([arguments] { rtkfdk(*arguments); });
}

}  // namespace feldspar
