#include "recon/diagnostics/machine/machine_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "recon/base/text.h"
#include "recon/diagnostics/report/figures.h"

namespace feldspar {
namespace {

constexpr const char* unavailable = "unavailable";

class Lines {
 public:
  void section(std::string name) { section_ = std::move(name); }
  void fact(const char* label, const std::string& value) {
    lines_.push_back({section_, label, value.empty() ? unavailable : value});
  }
  void reading(const char* label, const std::string& value) {
    fact(label, value);
    lines_.back().fleeting = true;
  }
  std::vector<MachineLine> take() { return std::move(lines_); }

 private:
  std::string section_;
  std::vector<MachineLine> lines_;
};

std::string code_text(const std::string& code) {
  if (code == "native") return "native machine code";
  if (code == "jit") return "compiled by the driver (JIT)";
  return code == "none" ? "none for this card" : "";
}

void add_host(Lines& lines, const Machine& machine) {
  const CpuReport& cpu = machine.cpu;
  const HostMemory& memory = machine.memory;
  lines.section("Computer");
  lines.fact("System", machine.operating_system);
  lines.fact("CPU", cpu.model);
  lines.fact("Threads", cpu.threads < cpu.online_threads
                            ? fmt::format("{} allowed, of {}", cpu.threads, cpu.online_threads)
                            : std::to_string(cpu.threads));
  lines.fact("SIMD", cpu.simd);
  lines.fact("RAM", bytes_text(memory.total_bytes));
  lines.reading("RAM free", bytes_text(memory.available_bytes));
  lines.reading("Swap", memory.swap_bytes == 0
                            ? "none"
                            : fmt::format("{} used of {}", bytes_text(memory.swap_used_bytes),
                                          bytes_text(memory.swap_bytes)));
  if (machine.opengl) {
    lines.fact("OpenGL renderer", machine.opengl->renderer);
    lines.fact("OpenGL version", machine.opengl->version);
  }
}

void add_cuda(Lines& lines, const CudaReport& cuda) {
  lines.section("CUDA");
  lines.fact("State", cuda.state == CudaState::usable ? "usable" : cuda.problem);
  lines.fact("Driver", cuda.driver_release.value_or(""));
  lines.fact("Driver's CUDA", cuda.driver_version.value_or(""));
  lines.fact("Runtime", cuda.runtime_version.value_or(""));
  lines.fact("cuFFT", cuda.cufft_version.value_or(""));
  lines.fact("Compiled for", fmt::format("{}", fmt::join(cuda.compiled_architectures, ", ")));
}

void add_gpu(Lines& lines, const GpuReport& gpu) {
  const GpuSensors& now = gpu.sensors;
  lines.fact("Name", gpu.name);
  if (gpu.index && gpu.code != "none")
    lines.reading("Choose with", fmt::format("--devices {}", *gpu.index));
  lines.fact("Architecture", gpu.architecture);
  lines.fact("Compute capability", gpu.compute_capability);
  lines.fact("Multiprocessors", gpu.multiprocessors > 0 ? std::to_string(gpu.multiprocessors) : "");
  lines.fact("Code in use", code_text(gpu.code));
  lines.fact("Memory", bytes_text(gpu.memory_bytes));
  lines.reading("Memory in use", now.used_bytes ? bytes_text(*now.used_bytes) : "");
  lines.fact("Watchdog", !gpu.watchdog ? "" : (*gpu.watchdog ? "on (it drives a display)" : "off"));
  lines.reading("PCI bus", gpu.pci_bus_id);
  lines.fact("Link at best", link_text(gpu.max_pcie_generation, gpu.max_pcie_width));
  lines.reading("Link now", link_text(now.pcie_generation, now.pcie_width));
  lines.fact("Clock at best", reading_text(gpu.max_clock_mhz, "MHz"));
  lines.reading("Clock now", reading_text(now.clock_mhz, "MHz"));
  lines.reading("Memory clock", reading_text(now.memory_clock_mhz, "MHz"));
  lines.fact("Power limit", reading_text(gpu.power_limit_w, "W"));
  lines.fact("Default power limit", reading_text(gpu.default_power_limit_w, "W"));
  lines.reading("Power now", reading_text(now.power_w, "W"));
  lines.reading("Temperature", reading_text(now.temperature_c, "°C"));
  lines.reading("Throttling", clock_events_text(now.clock_events));
  lines.reading("Busy", now.busy_percent ? fmt::format("{}%", *now.busy_percent) : "");
  lines.reading("Other programs", gpu.other_processes ? std::to_string(*gpu.other_processes) : "");
}

}  // namespace

std::string clock_events_text(std::optional<std::uint64_t> events) {
  if (!events) return unavailable;
  constexpr std::array<std::pair<std::uint64_t, std::string_view>, 5> names{
      {{clock_event::heat, "too hot"},
       {clock_event::power_brake, "power brake"},
       {clock_event::hardware_slowdown, "hardware slowdown"},
       {clock_event::power_limit, "at its power limit"},
       {clock_event::set_by_user, "clock set by hand"}}};
  std::vector<std::string_view> reasons;
  for (const auto& [bits, name] : names) {
    if ((*events & bits) != 0) reasons.push_back(name);
  }
  return reasons.empty() ? "none" : fmt::format("{}", fmt::join(reasons, ", "));
}

std::string link_text(std::optional<int> generation, std::optional<int> width) {
  return generation && width ? fmt::format("PCIe {} x{}", *generation, *width) : unavailable;
}

std::string reading_text(std::optional<double> value, std::string_view unit) {
  return value ? fmt::format("{:.0f} {}", *value, unit) : unavailable;
}

std::vector<MachineLine> machine_lines(const Machine& machine) {
  Lines lines;
  add_host(lines, machine);
  if (machine.cuda.state != CudaState::unknown) add_cuda(lines, machine.cuda);
  for (const GpuReport& gpu : machine.gpus) {
    const std::string other =
        gpu.index ? fmt::format("GPU {}", *gpu.index) : "GPU at " + gpu.pci_bus_id;
    lines.section(&gpu == machine.gpus.data() ? "GPU" : other);
    add_gpu(lines, gpu);
  }
  return lines.take();
}

std::vector<MachineLine> ceiling_lines(const Ceilings& ceilings) {
  Lines lines;
  lines.section("Measured ceilings");
  const auto add = [&](const char* label, std::optional<double> rate, std::string_view unit) {
    if (rate) lines.reading(label, rate_text(*rate, unit));
  };
  if (!ceilings.file_system.empty()) lines.fact("File system", ceilings.file_system);
  add("Disk read", ceilings.disk_read_bytes, "B/s");
  add("Disk write", ceilings.disk_write_bytes, "B/s");
  add("Memory copy", ceilings.memory_bytes, "B/s");
  add("CPU ramp filter", ceilings.cpu_fft_pixels, "px/s");
  add("CPU backprojection", ceilings.cpu_updates, "UPS");
  add("PCIe upload", ceilings.upload_bytes, "B/s");
  add("PCIe download", ceilings.download_bytes, "B/s");
  add("GPU memory copy", ceilings.gpu_memory_bytes, "B/s");
  add("GPU FFT", ceilings.gpu_fft_pixels, "px/s");
  add("GPU backprojection", ceilings.gpu_updates, "UPS");
  add("GPU texture units", ceilings.texture_updates, "UPS");
  add("GPU shared memory", ceilings.shared_memory_updates, "UPS");
  return lines.take();
}

}  // namespace feldspar
