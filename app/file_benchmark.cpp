#include "app/file_benchmark.h"

#include <fmt/format.h>

#include "recon/base/os/file.h"
#include "recon/base/os/host.h"
#include "recon/base/os/process.h"
#include "recon/base/recorder.h"
#include "recon/catalogue/option_table.h"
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

}  // namespace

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

}  // namespace feldspar
