#include "recon/diagnostics/checkup.h"

#include <fmt/format.h>

#include <algorithm>

#include "recon/base/error.h"
#include "recon/base/version.h"
#include "recon/cuda/device/device_query.h"
#include "recon/diagnostics/findings/diagnose.h"
#include "recon/diagnostics/machine/nvml.h"
#include "recon/diagnostics/machine/probes.h"
#include "recon/diagnostics/machine/sampler.h"
#include "recon/diagnostics/report/history.h"
#include "recon/diagnostics/report/report_text.h"

namespace feldspar {
namespace {

std::filesystem::path folder_to_probe(const std::filesystem::path& scan) {
  std::error_code ignored;
  if (!scan.empty())
    return is_directory(scan, ignored) ? scan : absolute(scan, ignored).parent_path();
  create_directories(state_folder(), ignored);
  return state_folder();
}

class Examiner {
 public:
  Examiner(const CheckupSettings& settings, std::stop_token stop)
      : settings_(settings), stop_(std::move(stop)) {}

  Checkup run() {
    begin("Asking the system and the driver");
    result_ = {.recorded_at = utc_now(), .machine = describe_host()};
    add_gpus(result_.machine, nvml_cards());
    result_.machine.opengl = settings_.opengl;
    if (!settings_.scan.empty()) result_.scan_file_system = file_system_type(settings_.scan);
    if (settings_.self_test) test();
    if (settings_.probes) {
      probe();
    } else if (const Ceilings earlier = History().ceilings();
               earlier.cpu == result_.machine.cpu.model) {
      result_.ceilings = earlier;
    }
    std::ranges::copy(diagnose(result_.machine, under_load_, upload_bytes_per_s_),
                      std::back_inserter(result_.findings));
    std::ranges::stable_sort(result_.findings, std::greater{}, &Finding::severity);
    return result_;
  }

 private:
  bool has_gpu() const { return result_.machine.cuda.state == CudaState::usable; }

  void begin(std::string_view step) const {
    throw_if_stopped(stop_);
    if (settings_.progress) settings_.progress(step);
  }

  void test() {
    begin("Reconstructing a test phantom");
    if (has_gpu()) result_.self_tests.push_back(run_self_test(BackendChoice::cuda, stop_));
    result_.self_tests.push_back(run_self_test(BackendChoice::cpu, stop_));
    for (const SelfTest& test : result_.self_tests) {
      if (test.passed) continue;
      result_.findings.push_back(
          {.id = "self-test-failed",
           .severity = Gravity::error,
           .message = fmt::format("The self-test failed on the {} back end.", test.backend),
           .evidence = test.problem,
           .remedy = test.remedy});
    }
  }

  void measure(std::string_view what, const std::function<void()>& probe) {
    begin(fmt::format("Measuring the {}", what));
    try {
      probe();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::interrupted) throw;
      // Scans are often kept where they cannot be changed, and that is no fault.
      const bool disk = error.kind() != ErrorKind::machine;
      result_.findings.push_back(
          {.id = "probe-failed",
           .severity = disk ? Gravity::info : Gravity::warning,
           .message = fmt::format("The {} could not be measured.", what),
           .evidence = disk ? "No test file could be written in that folder." : error.what(),
           .remedy =
               disk ? "Name a folder on the same disk that can be written to, with 512 MiB free."
                    : error.remedy()});
    }
  }

  void probe() {
    Ceilings& ceilings = result_.ceilings;
    ceilings = {.measured_at = result_.recorded_at, .cpu = result_.machine.cpu.model};
    if (has_gpu()) {
      Sampler sampler(true);
      measure("GPU", [&] { probe_gpu(ceilings, stop_); });
      sampler.stop();
      upload_bytes_per_s_ = ceilings.upload_bytes;
      result_.machine.cuda.pinning_failed = pinning_has_failed();
      const std::vector<Sample> samples =
          sampler.samples(0, result_.machine.gpus.front().pci_bus_id);
      // The first reading is from before the load.
      for (std::size_t index = 1; index < samples.size(); ++index) {
        if (samples[index].gpu) under_load_.push_back(*samples[index].gpu);
      }
    }
    measure("CPU", [&] { probe_cpu(ceilings, stop_); });
    measure("memory", [&] { probe_memory(ceilings); });
    measure("disk", [&] { probe_disk(ceilings, folder_to_probe(settings_.scan), stop_); });
    History().keep(ceilings);
  }

  const CheckupSettings& settings_;
  std::stop_token stop_;
  Checkup result_;
  std::vector<GpuSensors> under_load_;
  std::optional<double> upload_bytes_per_s_;
};

std::string outcome_text(const SelfTest& test) {
  if (!test.passed) return "FAILED";
  return fmt::format("passed (water {:+.2f}%, bead {:+.1f}%)", *test.water_error_percent,
                     *test.bead_error_percent);
}

}  // namespace

Checkup check_machine(const CheckupSettings& settings, const std::stop_token& stop) {
  return Examiner(settings, stop).run();
}

std::vector<MachineLine> checkup_lines(const Checkup& checkup) {
  std::vector<MachineLine> lines = machine_lines(checkup.machine);
  if (!checkup.scan_file_system.empty())
    lines.push_back({"Scan", "File system", checkup.scan_file_system});
  for (const SelfTest& test : checkup.self_tests) {
    lines.push_back({"Self-test", test.backend == "cuda" ? "GPU" : "CPU", outcome_text(test)});
  }
  std::ranges::copy(ceiling_lines(checkup.ceilings), std::back_inserter(lines));
  return lines;
}

std::string checkup_text(const Checkup& checkup) {
  std::string text = fmt::format("Feldspar {}\n", program_version());
  std::string section;
  for (const MachineLine& line : checkup_lines(checkup)) {
    if (line.section != section) text += fmt::format("\n{}\n", line.section);
    section = line.section;
    text += fmt::format("  {:<20}{}\n", line.label, line.value);
  }
  return text + '\n' +
         (checkup.findings.empty() ? "Nothing is wrong with this machine.\n"
                                   : findings_text(checkup.findings));
}

}  // namespace feldspar
