#include <fmt/format.h>

#include <CLI/ExtraValidators.hpp>
#include <future>
#include <nlohmann/json.hpp>
#include <random>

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
#include "recon/io/recipes/recipe_keys.h"
#include "recon/io/volumes/volume_reader.h"
#include "recon/io/writers/coding.h"
#include "recon/io/writers/output_claim.h"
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

/// The time to write and flush a file of `bytes`, which is then removed. The flushing runs beside
/// the writing, so that the disk never waits.
double time_disk(const std::filesystem::path& path, std::int64_t bytes,
                 const std::stop_token& stop) {
  // Noise, since a disk may compress.
  std::vector<std::uint32_t> noise(1 << 20);
  std::ranges::generate(noise, std::mt19937(std::random_device()()));
  const std::span<const std::byte> block = std::as_bytes(std::span(noise));
  const Scratch scratch{path};
  const File file = File::open_for_writing(path);
  const double began_s = now_s();
  file.resize(bytes);
  auto writing = std::async(std::launch::async, [&] {
    for (std::int64_t at = 0; at < bytes; at += std::ssize(block)) {
      throw_if_stopped(stop);
      file.write_at(at, block.first(std::min(std::ssize(block), bytes - at)));
    }
  });
  while (writing.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) file.flush();
  writing.get();
  file.flush();
  return now_s() - began_s;
}

struct FileArguments {
  std::string folder;
  std::string type = "float32";
  bool no_flush = false;
};

/// What the disk alone takes for the bytes of a volume's samples, before each timed run.
struct DiskTimes {
  SampleType type = SampleType::float32;
  std::int64_t bytes = 0;
  std::vector<double> runs_s;

  double median_s() const {
    std::vector<double> sorted = runs_s;
    std::ranges::sort(sorted);
    return sorted[sorted.size() / 2];
  }
};

/// Times whole `feldspar reconstruct` processes, in a scratch folder that it makes in the given
/// one.
BenchmarkResult benchmark_files(const BenchmarkCase& subject, Options options,
                                const FileArguments& files, int runs, DiskTimes& disk,
                                const std::stop_token& stop) {
  Recipe recipe;
  recipe_key("type").set(recipe, files.type);
  disk.type = recipe.output.type.value_or(SampleType::float32);
  disk.bytes =
      subject.grid.voxels() * static_cast<std::int64_t>(Coding{.type = disk.type}.sample_bytes());
  const Scratch scratch{to_path(files.folder) / fmt::format("feldspar-bench-{}", process_id())};
  const std::filesystem::path scan = scratch.folder / "scan";
  const std::filesystem::path volume = scratch.folder / "volume.mha";
  const std::filesystem::path profile = scratch.folder / "profile.json";
  set_grid(options, subject.grid);
  options.mask = false;
  options.i0.value = benchmark_open_beam;
  set_circle(options, subject.scan, subject.arc_deg);
  write_projection_folder(scan, *benchmark_scan(subject.scan, PixelType::u16).projections, stop);
  // Or else the disk would still be busy with the images.
  flush_tree(scan);

  std::vector<std::string> arguments = option_arguments(options);
  arguments.insert(arguments.begin(),
                   {"reconstruct", path_text(scan), "--quiet", "-o", path_text(volume), "--profile",
                    path_text(profile), "--type", files.type});
  if (files.no_flush) arguments.emplace_back("--no-flush");
  BenchmarkResult result = repeat_benchmark(runs, [&] {
    std::filesystem::remove(volume);
    flush_folder(scratch.folder);
    disk.runs_s.push_back(time_disk(scratch.folder / "disk", disk.bytes, stop));
    flush_folder(scratch.folder);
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
  disk.runs_s.erase(disk.runs_s.begin());  // That of the warm-up.
  result.error = benchmark_error(read_volume(volume));
  return result;
}

struct BenchArguments {
  std::vector<std::string> cases;
  BenchmarkOperation operation = BenchmarkOperation::fdk;
  int runs = 3;
  FileArguments files;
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

nlohmann::ordered_json to_json(const DiskTimes& disk, const BenchmarkResult& result) {
  return {{"type", sample_type_names[static_cast<int>(disk.type)]},
          {"output_bytes", disk.bytes},
          {"disk_s", disk.median_s()},
          {"disk_runs_s", disk.runs_s},
          {"wall_over_disk", result.median.wall_s / disk.median_s()}};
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
  const bool files = !arguments.files.folder.empty();
  const auto cases = chosen_cases(arguments.cases, options);
  if (!arguments.json) {
    fmt::print("{:<11}{:>9}{:>10}{:>13}{:>12}{:>11}{:>11}\n", "Case", "Seconds", "GUPS",
               "÷ busiest", "RMS, 1/mm", "Host", "GPU");
  }
  auto rows = nlohmann::ordered_json::array();
  for (const BenchmarkCase* subject : cases) {
    DiskTimes disk;
    const BenchmarkResult result = files
                                       ? benchmark_files(*subject, options, arguments.files,
                                                         arguments.runs, disk, interrupt_token())
                                       : benchmark_in_memory(*subject, arguments.operation, options,
                                                             arguments.runs, interrupt_token());
    for (const Note& note : result.median.notes) {
      if (note.id == "precision-exact") print_note(note);
    }
    rows.push_back(to_json(*subject, result, files));
    if (files) rows.back().update(to_json(disk, result));
    if (arguments.json) continue;
    print_row(*subject, result);
    if (files) {
      fmt::print("The disk alone takes {:.3f} s for {}, so the run takes {:.2f} times as long.\n",
                 disk.median_s(), bytes_text(disk.bytes), result.median.wall_s / disk.median_s());
    }
  }
  if (arguments.json) {
    fmt::print("{}\n", nlohmann::ordered_json{{"format_version", 1}, {"results", rows}}.dump(2));
  }
}

}  // namespace

void add_bench_command(CLI::App& app) {
  const auto arguments = std::make_shared<BenchArguments>();
  CLI::App& command = *app.add_subcommand(
      "bench", "Measures the speed of this machine on standard benchmark cases.");
  command.add_option(
      "CASE", arguments->cases,
      "small, clinical, tilted, micro, aligned, askew, odd, helical, industrial or "
      "large-aligned. Default: clinical, tilted, micro and odd with a GPU, else small.");
  add_value(command, "--runs", "N", arguments->runs,
            "The number of timed runs after the warm-up. Default: 3.")
      ->check(CLI::Range(1, 1000).description(""));
  add_value(command, "--files", "FOLDER", arguments->files.folder,
            "Times whole processes, from 16-bit TIFFs to a volume, with scratch files in "
            "this folder. It also times the disk alone.");
  add_value(
      command, "--type", "TYPE", arguments->files.type,
      "With --files, the voxel type of the volume: float32 (the default), uint8, uint16 or int16.")
      ->needs("--files");
  const std::map<std::string, BenchmarkOperation> operations{
      {"fdk", BenchmarkOperation::fdk},          {"project", BenchmarkOperation::project},
      {"sart", BenchmarkOperation::sart},        {"sart3", BenchmarkOperation::three_sart},
      {"cgls3", BenchmarkOperation::three_cgls}, {"pwls3", BenchmarkOperation::three_pwls}};
  add_value(command, "--operation", "fdk|project|sart|sart3|cgls3|pwls3", arguments->operation,
            "What to time: FDK (the default), a forward projection, one SART iteration, or a whole "
            "run of three SART, CGLS or PWLS iterations.")
      ->transform(CLI::CheckedTransformer(operations).description(""))
      ->excludes("--files");
  command.add_flag(
      "--no-flush", arguments->files.no_flush,
      "With --files, stops the clock without waiting for the volume to reach the disk.");
  command.add_flag("--json", arguments->json, "Prints the result as JSON.");
  arguments->flags.add_named(command, {"subset-views", "tv", "sampling", "precision"});
  arguments->flags.add_to(command, {"corrections", "machine"});
  command.callback([arguments] { bench(*arguments); });
}

}  // namespace feldspar
