#pragma once

// The stored keys of each struct, which are its members' names. Stored files depend on them: add
// keys, and never rename one. Only json_*.cpp include this, as it is slow to compile.

#include "recon/diagnostics/report/json_optional.h"
#include "recon/diagnostics/report/stages.h"

namespace feldspar {

using Json = nlohmann::ordered_json;

/// A key that is missing or null leaves the value as it is.
template <typename T>
void read_key(const Json& object, const char* key, T& value) {
  const auto found = object.find(key);
  if (found != object.end() && !found->is_null()) value = found->get<T>();
}

/// Text that is not UTF-8, as a file name in a message may be, is replaced and not refused.
inline std::string dumped(const Json& json, int indent = 1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

#define FELDSPAR_WRITE_KEY(key) node[#key] = value.key;
#define FELDSPAR_READ_KEY(key) read_key(node, #key, value.key);
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FELDSPAR_JSON_WRITER(Type, ...)                                        \
  inline void to_json(Json& node, const Type& value) {                         \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(FELDSPAR_WRITE_KEY, __VA_ARGS__)) \
  }
#define FELDSPAR_JSON_KEYS(Type, ...)                                         \
  FELDSPAR_JSON_WRITER(Type, __VA_ARGS__)                                     \
  inline void from_json(const Json& node, Type& value) {                      \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(FELDSPAR_READ_KEY, __VA_ARGS__)) \
  }
// NOLINTEND(bugprone-macro-parentheses)

NLOHMANN_JSON_SERIALIZE_ENUM(Severity, {{Severity::info, "info"}, {Severity::warning, "warning"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Gravity, {{Gravity::info, "info"},
                                       {Gravity::warning, "warning"},
                                       {Gravity::error, "error"}})
NLOHMANN_JSON_SERIALIZE_ENUM(CudaState, {{CudaState::unknown, "unknown"},
                                         {CudaState::usable, "usable"},
                                         {CudaState::not_built, "not-built"},
                                         {CudaState::no_driver, "no-driver"},
                                         {CudaState::driver_too_old, "driver-too-old"},
                                         {CudaState::no_device, "no-device"},
                                         {CudaState::no_code, "no-code"},
                                         {CudaState::faulty, "faulty"}})

FELDSPAR_JSON_KEYS(Note, severity, id, message)
FELDSPAR_JSON_KEYS(SelfCheck, result, causes, advice, opposite_misfit, residual)
FELDSPAR_JSON_KEYS(Finding, id, severity, message, evidence, remedy, lost_s)
FELDSPAR_JSON_KEYS(Workload, columns, rows, views, voxels, slabs, slabs_if_unlimited)
FELDSPAR_JSON_KEYS(CpuReport, model, threads, online_threads, simd)
FELDSPAR_JSON_KEYS(HostMemory, total_bytes, available_bytes, swap_bytes, swap_used_bytes)
FELDSPAR_JSON_KEYS(CudaReport, state, problem, remedy, driver_version, driver_release,
                   runtime_version, cufft_version, compiled_architectures, card_fitted,
                   pinning_failed)
FELDSPAR_JSON_KEYS(GpuSensors, clock_mhz, memory_clock_mhz, power_w, temperature_c, pcie_generation,
                   pcie_width, busy_percent, used_bytes, clock_events, processes, performance_state)
FELDSPAR_JSON_KEYS(GpuReport, name, architecture, compute_capability, pci_bus_id, memory_bytes,
                   multiprocessors, code, watchdog, max_clock_mhz, power_limit_w,
                   max_pcie_generation, max_pcie_width, sensors, other_processes,
                   default_power_limit_w, index, mig, wddm, virtualised)
FELDSPAR_JSON_KEYS(OpenGlReport, renderer, version, usable, software)
FELDSPAR_JSON_KEYS(Machine, operating_system, cpu, memory, cuda, gpus, opengl)
FELDSPAR_JSON_KEYS(Ceilings, measured_at, cpu, gpu, file_system, disk_read_bytes, disk_write_bytes,
                   memory_bytes, cpu_fft_pixels, cpu_updates, upload_bytes, download_bytes,
                   gpu_memory_bytes, gpu_fft_pixels, gpu_updates, texture_updates,
                   shared_memory_updates)
FELDSPAR_JSON_KEYS(Sample, time_s, cpu_s, host_bytes, gpu)
FELDSPAR_JSON_KEYS(Conditions, scan_format, scan_file_system, output_format, output_file_system,
                   memory_limit_bytes, gpu_memory_limit_bytes, cpu_s, cpu_wait_s, major_faults,
                   swapped_in_bytes, gpu_required, new_gpu_context, sampling_s)

}  // namespace feldspar
