// NVML as an older driver has it for one hot laptop card under WSL: only the deprecated calls for
// temperature and throttling, no power reading, and several functions missing.
#include <nvml.h>

#include <cstdio>

namespace {

template <typename T>
nvmlReturn_t answer(T* place, T value) {
  *place = value;
  return NVML_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
nvmlReturn_t nvmlInit_v2() { return NVML_SUCCESS; }
nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* count) { return answer(count, 1U); }
nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned, nvmlDevice_t*) { return NVML_SUCCESS; }
nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t, unsigned*) { return NVML_ERROR_NOT_SUPPORTED; }

nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t, nvmlPciInfo_t* pci) {
  std::snprintf(pci->busId, sizeof pci->busId, NVML_DEVICE_PCI_BUS_ID_FMT, 0, 0x3b, 0);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t, unsigned* milliwatts) {
  return answer(milliwatts, 80'000U);
}

nvmlReturn_t nvmlDeviceGetPowerManagementDefaultLimit(nvmlDevice_t, unsigned* milliwatts) {
  return answer(milliwatts, 115'000U);
}

nvmlReturn_t nvmlDeviceGetPerformanceState(nvmlDevice_t, nvmlPstates_t* state) {
  return answer(state, NVML_PSTATE_8);
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t, unsigned* current, unsigned* pending) {
  *pending = NVML_DEVICE_MIG_ENABLE;
  return answer<unsigned>(current, NVML_DEVICE_MIG_DISABLE);
}

#undef nvmlDeviceGetDriverModel
extern "C" nvmlReturn_t nvmlDeviceGetDriverModel(nvmlDevice_t, nvmlDriverModel_t* current,
                                                 nvmlDriverModel_t*) {
  return answer(current, NVML_DRIVER_WDDM);
}

nvmlReturn_t nvmlDeviceGetMaxPcieLinkGeneration(nvmlDevice_t, unsigned* generation) {
  return answer(generation, 3U);
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t, nvmlTemperatureSensors_t, unsigned* celsius) {
  return answer(celsius, 91U);
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t, unsigned long long* reasons) {
  return answer<unsigned long long>(reasons, nvmlClocksEventReasonSwThermalSlowdown |
                                                 nvmlClocksThrottleReasonHwPowerBrakeSlowdown);
}
// NOLINTEND(readability-identifier-naming)
