#pragma once

#include "recon/diagnostics/machine/machine.h"

// NVIDIA's management library, which comes with the driver. The first call loads it; without it,
// or with FELDSPAR_NO_NVML=1, there are no cards.
namespace feldspar {

/// Name, bus id, memory, limits and present sensor readings of each card.
std::vector<GpuReport> nvml_cards();
/// Of one of those cards.
GpuSensors nvml_sensors(const std::string& pci_bus_id);
std::optional<std::string> nvml_driver_release();

/// NVML writes "00000000:1B:00.0" where CUDA writes "0000:1b:00.0"; this gives the latter.
std::string plain_bus_id(std::string_view bus_id);

}  // namespace feldspar
