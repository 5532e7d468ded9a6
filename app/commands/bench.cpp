#include <fmt/format.h>

#include <CLI/ExtraValidators.hpp>
#include <nlohmann/json.hpp>

#include "app/commands.h"
#include "app/console.h"
#include "app/option_flags.h"
#include "recon/base/os/file.h"
#include "recon/base/os/host.h"
#include "recon/base/os/system.h"
#include "recon/base/recorder.h"
#include "recon/base/text.h"
#include "recon/catalogue/option_table.h"
#include "recon/cuda/device/device_query.h"
#include "recon/diagnostics/benchmarks/benchmark.h"
#include "recon/diagnostics/report/report_files.h"
#include "recon/io/volumes/volume_reader.h"
#include "recon/io/writers/projection_writer.h"
#include "recon/simulate/simulation.h"

namespace feldspar {
namespace {

struct Scratch {
  std::filesystem::path folder;

  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }
};

/// Times whole `feldspar reconstruct` processes, in a scratch folder that it makes in `folder`.
BenchmarkResult benchmark_files(const BenchmarkCase& subject, Options options, bool flush, int runs,
                                const std::string& folder, const std::stop_token& stop) {
  const Scratch scratch{to_path(folder) / fmt::format("feldspar-bench-{}", process_id())};
  const std::filesystem::path scan = scratch.folder / "scan";
  const std::filesystem::path volume = scratch.folder / "volume.mha";
  const std::filesystem::path profile = scratch.folder / "profile.json";
  set_grid(options, subject.grid);
  options.mask = false;
  options.i0.value = benchmark_open_beam;
  set_circle(options, subject.scan, 360);
  write_projection_folder(scan, *benchmark_scan(subject.scan, PixelType::u16).projections, stop);

  std::vector<std::string> arguments = option_arguments(options);
  arguments.insert(arguments.begin(), {"reconstruct", path_text(scan), "--quiet", "-o",
                                       path_text(volume), "--profile", path_text(profile)});
  if (!flush) arguments.emplace_back("--no-flush");
  BenchmarkResult result = repeat_benchmark(runs, [&] {
    std::filesystem::remove(volume);
    const double began_s = now_s();
    const int status = run_this_program(arguments);
    const double wall_s = now_s() - began_s;
    throw_if_stopped(stop);
    if (status != 0)
      throw machine_error("The timed reconstruction failed.", "See its message above.");
    Profile run = load_report(profile).profile;
    run.wall_s = wall_s;
    return run;
  });
  result.error = benchmark_error(read_volume(volume));
  return result;
}

struct BenchArguments {
  std::vector<std::string> cases;
  BenchmarkOperation operation = BenchmarkOperation::fdk;
  int runs = 3;
  std::string files_folder;
  bool no_flush = false;
  bool json = false;
  OptionFlags flags;
};

nlohmann::ordered_json to_json(const BenchmarkCase& subject, const BenchmarkResult& result,
                               bool files) {
  const Profile& profile = result.median;
  nlohmann::ordered_json stages;
  for (const StageTotal& stage : profile.stages) stages[std::string(stage.name())] = stage.busy_s;
  return {{"case", subject.name},
          {"mode", files ? "file-to-file" : "memory-to-memory"},
          {"backend", profile.backend},
          {"device", profile.device},
          {"kernel", profile.kernel},
          {"threads", profile.threads},
          {"slabs", profile.workload.slabs},
          {"wall_s", profile.wall_s},
          {"runs_s", result.runs_s},
          {"warm_up_s", result.warm_up_s},
          {"backprojection_gups", result.backprojection_gups()},
          {"busiest_resource_s", result.busiest_resource_s()},
          {"mean_error_per_mm", result.error.mean},
          {"rms_error_per_mm", result.error.rms},
          {"peak_host_bytes", profile.peak_host_bytes},
          {"gpu_bytes", profile.gpu_bytes},
          {"stages_s", stages}};
}

void print_row(const BenchmarkCase& subject, const BenchmarkResult& result) {
  const Profile& profile = result.median;
  fmt::print("{:<11}{:>9.3f}{:>10.1f}{:>13.2f}{:>12.2e}{:>11}{:>11}  {}\n", subject.name,
             profile.wall_s, result.backprojection_gups(),
             profile.wall_s / result.busiest_resource_s(), result.error.rms,
             bytes_text(profile.peak_host_bytes), bytes_text(profile.gpu_bytes), profile.device);
  std::fflush(stdout);
}

std::vector<const BenchmarkCase*> chosen_cases(std::vector<std::string> names,
                                               const Options& options) {
  const bool gpu = options.backend != BackendChoice::cpu && !cuda_status().explanation;
  if (names.empty() && gpu) names = {"clinical", "tilted", "micro", "odd"};
  if (names.empty()) names = {"small"};
  std::vector<const BenchmarkCase*> cases;
  cases.reserve(names.size());
  for (const std::string& name : names) cases.push_back(&benchmark_case(lower_case(name)));
  return cases;
}

void bench(const BenchArguments& arguments) {
  Options options;
  arguments.flags.apply(options);
  const bool files = !arguments.files_folder.empty();
  const auto cases = chosen_cases(arguments.cases, options);
  if (!arguments.json) {
    fmt::print("{:<11}{:>9}{:>10}{:>13}{:>12}{:>11}{:>11}\n", "Case", "Seconds", "GUPS",
               "÷ busiest", "RMS, 1/mm", "Host", "GPU");
  }
  auto rows = nlohmann::ordered_json::array();
  for (const BenchmarkCase* subject : cases) {
    const BenchmarkResult result =
        files ? benchmark_files(*subject, options, !arguments.no_flush, arguments.runs,
                                arguments.files_folder, interrupt_token())
              : benchmark_in_memory(*subject, arguments.operation, options, arguments.runs,
                                    interrupt_token());
    rows.push_back(to_json(*subject, result, files));
    if (!arguments.json) print_row(*subject, result);
  }
  if (arguments.json) {
    fmt::print("{}\n", nlohmann::ordered_json{{"format_version", 1}, {"results", rows}}.dump(2));
  }
}

}  // namespace

void add_bench_command(CLI::App& app) {
  const auto arguments = std::make_shared<BenchArguments>();
  CLI::App& command = *app.add_subcommand("bench", "Times the standard cases.");
  command.add_option("CASE", arguments->cases,
                     "small, clinical, tilted, micro, aligned, askew, odd or industrial. Default: "
                     "clinical, tilted, micro and odd with a GPU, else small.");
  add_value(command, "--runs", "N", arguments->runs, "Timed runs after the warm-up. Default: 3.")
      ->check(CLI::Range(1, 1000).description(""));
  add_value(command, "--files", "FOLDER", arguments->files_folder,
            "Times whole processes, from 16-bit TIFFs to a volume, with scratch files in "
            "this folder.");
  const std::map<std::string, BenchmarkOperation> operations{
      {"fdk", BenchmarkOperation::fdk},
      {"project", BenchmarkOperation::project},
      {"sart", BenchmarkOperation::sart}};
  add_value(command, "--operation", "fdk|project|sart", arguments->operation,
            "FDK (the default), a forward projection, or one SART iteration.")
      ->transform(CLI::CheckedTransformer(operations).description(""))
      ->excludes("--files");
  command.add_flag("--no-flush", arguments->no_flush, "With --files: does not wait for the disk.");
  command.add_flag("--json", arguments->json, "Prints JSON.");
  arguments->flags.add_named(command, {"subset-views"});
  arguments->flags.add_to(command, {"corrections", "machine"});
  command.callback([arguments] { bench(*arguments); });
}

}  // namespace feldspar
