#include "recon/diagnostics/machine/nvml.h"

#include "recon/base/os/nvidia_libraries.h"
#include "recon/base/os/system.h"
#include "recon/base/text.h"

#ifdef FELDSPAR_HAS_NVML
#include <nvml.h>

#include <array>
#include <cstdlib>
#include <map>
#endif

namespace feldspar {

std::string plain_bus_id(std::string_view bus_id) {
  while (bus_id.size() > std::string_view("0000:00:00.0").size() && bus_id.starts_with('0')) {
    bus_id.remove_prefix(1);
  }
  return lower_case(bus_id);
}

#ifdef FELDSPAR_HAS_NVML
namespace {

void* library() {
  static void* const loaded = []() -> void* {
    // Under WSL, some drivers' NVML crashes the process that asks it.
    const char* refused = std::getenv("FELDSPAR_NO_NVML");
    if (refused != nullptr && std::string_view(refused) == "1") return nullptr;
    void* nvml = open_library(nvml_library());
    if (!nvml) return nullptr;
    const auto start = reinterpret_cast<decltype(&nvmlInit_v2)>(find_symbol(nvml, "nvmlInit_v2"));
    return start && start() == NVML_SUCCESS ? nvml : nullptr;
  }();
  return loaded;
}

/// False if the driver lacks the function, or the card does not support it.
template <typename Function, typename... Arguments>
bool call(const char* name, Arguments... arguments) {
  if (!library()) return false;
  const auto function = reinterpret_cast<Function*>(find_symbol(library(), name));
  return function && function(arguments...) == NVML_SUCCESS;
}

// The header supplies each function's type, so the compiler checks the arguments.
#define FELDSPAR_NVML(function, ...) call<decltype(function)>(#function, __VA_ARGS__)

/// Asks for one unsigned number, which is the function's last argument.
template <typename Function, typename... Arguments>
std::optional<int> number(const char* name, Arguments... arguments) {
  unsigned value = 0;
  if (!call<Function>(name, arguments..., &value)) return std::nullopt;
  return static_cast<int>(value);
}

#define FELDSPAR_NVML_NUMBER(function, ...) number<decltype(function)>(#function, __VA_ARGS__)

std::optional<double> watts(std::optional<int> milliwatts) {
  return milliwatts ? std::optional(*milliwatts / 1000.0) : std::nullopt;
}

std::optional<int> temperature_c(nvmlDevice_t device) {
  nvmlTemperature_t reading{.version = nvmlTemperature_v1, .sensorType = NVML_TEMPERATURE_GPU};
  if (FELDSPAR_NVML(nvmlDeviceGetTemperatureV, device, &reading)) return reading.temperature;
  // Older drivers have only the deprecated call.
  using Deprecated = nvmlReturn_t(nvmlDevice_t, nvmlTemperatureSensors_t, unsigned*);
  return number<Deprecated>("nvmlDeviceGetTemperature", device, NVML_TEMPERATURE_GPU);
}

std::optional<std::uint64_t> clock_events(nvmlDevice_t device) {
  using Query = decltype(nvmlDeviceGetCurrentClocksEventReasons);
  unsigned long long reasons = 0;
  if (call<Query>("nvmlDeviceGetCurrentClocksEventReasons", device, &reasons) ||
      call<Query>("nvmlDeviceGetCurrentClocksThrottleReasons", device, &reasons)) {
    return reasons;
  }
  return std::nullopt;
}

/// Only counts them: in a container their ids are another namespace's, and their names are private.
std::optional<int> processes(nvmlDevice_t device) {
  std::array<nvmlProcessInfo_t, 256> list{};
  unsigned count = list.size();
  if (!FELDSPAR_NVML(nvmlDeviceGetComputeRunningProcesses_v3, device, &count, list.data())) {
    return std::nullopt;
  }
  return static_cast<int>(count);
}

GpuSensors sensors_of(nvmlDevice_t device) {
  GpuSensors sensors{
      .clock_mhz = FELDSPAR_NVML_NUMBER(nvmlDeviceGetClockInfo, device, NVML_CLOCK_SM),
      .memory_clock_mhz = FELDSPAR_NVML_NUMBER(nvmlDeviceGetClockInfo, device, NVML_CLOCK_MEM),
      .power_w = watts(FELDSPAR_NVML_NUMBER(nvmlDeviceGetPowerUsage, device)),
      .temperature_c = temperature_c(device),
      .pcie_generation = FELDSPAR_NVML_NUMBER(nvmlDeviceGetCurrPcieLinkGeneration, device),
      .pcie_width = FELDSPAR_NVML_NUMBER(nvmlDeviceGetCurrPcieLinkWidth, device),
      .clock_events = clock_events(device),
      .processes = processes(device)};
  if (nvmlUtilization_t busy{}; FELDSPAR_NVML(nvmlDeviceGetUtilizationRates, device, &busy)) {
    sensors.busy_percent = static_cast<int>(busy.gpu);
  }
  if (nvmlMemory_t memory{}; FELDSPAR_NVML(nvmlDeviceGetMemoryInfo, device, &memory)) {
    sensors.used_bytes = static_cast<std::int64_t>(memory.used);
  }
  if (nvmlPstates_t state{}; FELDSPAR_NVML(nvmlDeviceGetPerformanceState, device, &state) &&
                             state != NVML_PSTATE_UNKNOWN) {
    sensors.performance_state = state;
  }
  return sensors;
}

void add_modes(GpuReport& card, nvmlDevice_t device) {
  unsigned mig = 0;
  card.mig =
      FELDSPAR_NVML_NUMBER(nvmlDeviceGetMigMode, device, &mig) && mig == NVML_DEVICE_MIG_ENABLE;
  // The first version of the call, which every driver has.
  using Query = decltype(nvmlDeviceGetDriverModel_v2);
  nvmlDriverModel_t model{};
  nvmlDriverModel_t pending{};
  card.wddm = call<Query>("nvmlDeviceGetDriverModel", device, &model, &pending) &&
              model == NVML_DRIVER_WDDM;
  nvmlGpuVirtualizationMode_t mode{};
  card.virtualised = FELDSPAR_NVML(nvmlDeviceGetVirtualizationMode, device, &mode) &&
                     mode != NVML_GPU_VIRTUALIZATION_MODE_NONE;
}

GpuReport card_of(nvmlDevice_t device, const std::string& bus_id) {
  GpuReport card{
      .pci_bus_id = bus_id,
      .max_clock_mhz = FELDSPAR_NVML_NUMBER(nvmlDeviceGetMaxClockInfo, device, NVML_CLOCK_SM),
      .power_limit_w = watts(FELDSPAR_NVML_NUMBER(nvmlDeviceGetEnforcedPowerLimit, device)),
      .default_power_limit_w =
          watts(FELDSPAR_NVML_NUMBER(nvmlDeviceGetPowerManagementDefaultLimit, device)),
      .max_pcie_generation = FELDSPAR_NVML_NUMBER(nvmlDeviceGetGpuMaxPcieLinkGeneration, device),
      .max_pcie_width = FELDSPAR_NVML_NUMBER(nvmlDeviceGetMaxPcieLinkWidth, device),
      .sensors = sensors_of(device)};
  add_modes(card, device);
  if (!card.max_pcie_generation) {
    card.max_pcie_generation = FELDSPAR_NVML_NUMBER(nvmlDeviceGetMaxPcieLinkGeneration, device);
  }
  std::array<char, NVML_DEVICE_NAME_V2_BUFFER_SIZE> name{};
  if (FELDSPAR_NVML(nvmlDeviceGetName, device, name.data(), name.size())) card.name = name.data();
  if (nvmlMemory_t memory{}; FELDSPAR_NVML(nvmlDeviceGetMemoryInfo, device, &memory)) {
    card.memory_bytes = static_cast<std::int64_t>(memory.total);
  }
  return card;
}

const std::map<std::string, nvmlDevice_t>& devices() {
  static const auto found = [] {
    std::map<std::string, nvmlDevice_t> by_bus_id;
    unsigned count = 0;
    FELDSPAR_NVML(nvmlDeviceGetCount_v2, &count);
    for (unsigned index = 0; index < count; ++index) {
      nvmlDevice_t device = nullptr;
      nvmlPciInfo_t pci{};
      if (FELDSPAR_NVML(nvmlDeviceGetHandleByIndex_v2, index, &device) &&
          FELDSPAR_NVML(nvmlDeviceGetPciInfo_v3, device, &pci)) {
        by_bus_id[plain_bus_id(pci.busId)] = device;
      }
    }
    return by_bus_id;
  }();
  return found;
}

}  // namespace

std::vector<GpuReport> nvml_cards() {
  std::vector<GpuReport> cards;
  for (const auto& [bus_id, device] : devices()) cards.push_back(card_of(device, bus_id));
  return cards;
}

GpuSensors nvml_sensors(const std::string& pci_bus_id) {
  return sensors_of(devices().at(pci_bus_id));
}

std::optional<std::string> nvml_driver_release() {
  std::array<char, NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE> release{};
  if (!FELDSPAR_NVML(nvmlSystemGetDriverVersion, release.data(), release.size()))
    return std::nullopt;
  return release.data();
}

#else

std::vector<GpuReport> nvml_cards() { return {}; }
GpuSensors nvml_sensors(const std::string& /*pci_bus_id*/) { return {}; }
std::optional<std::string> nvml_driver_release() { return std::nullopt; }

#endif

}  // namespace feldspar
