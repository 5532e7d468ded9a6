#pragma once

#include "recon/diagnostics/machine/machine.h"

// Readings that owners have published, mostly from `nvidia-smi -q`. Numbers of multiprocessors are
// from the data sheets. "Derived" marks what no source gave. No source gave a transfer rate, so
// each is derived as 80% of what the card's link signals.
namespace feldspar::testing {

struct PublicCard {
  GpuReport gpu;  ///< Its sensors are those at rest.
  GpuSensors working;
  double upload_bytes_per_s = 0;
};

constexpr std::int64_t mebibytes(std::int64_t count) { return count << 20; }

/// Telegraf's nvidia_smi test data, tesla-t4.xml: passed through to a virtual machine, on 8 of 16
/// lanes. Derived: the reading at work, in which its default 70 W hold it at 900 MHz.
inline const PublicCard tesla_t4{.gpu = {.name = "Tesla T4",
                                         .memory_bytes = mebibytes(15360),
                                         .multiprocessors = 40,
                                         .code = "native",
                                         .max_clock_mhz = 1590,
                                         .power_limit_w = 70,
                                         .default_power_limit_w = 70,
                                         .max_pcie_generation = 3,
                                         .max_pcie_width = 16,
                                         .sensors = {.clock_mhz = 585,
                                                     .temperature_c = 40,
                                                     .pcie_generation = 3,
                                                     .pcie_width = 8,
                                                     .busy_percent = 0,
                                                     .used_bytes = mebibytes(1032),
                                                     .clock_events = 0,
                                                     .processes = 1,
                                                     .performance_state = 0},
                                         .virtualised = true},
                                 .working = {.clock_mhz = 900,
                                             .pcie_generation = 3,
                                             .pcie_width = 8,
                                             .busy_percent = 100,
                                             .clock_events = 0x4,
                                             .performance_state = 0},
                                 .upload_bytes_per_s = 6.3e9};

/// nvidia_gpu_exporter's captures, Linux with driver 595.71.05. At rest in P8 it reports its power
/// limit. Derived: 100% busy at work, where the capture's video encoder made it 8%.
inline const PublicCard rtx_2080{.gpu = {.name = "NVIDIA GeForce RTX 2080 SUPER",
                                         .memory_bytes = mebibytes(8192),
                                         .multiprocessors = 48,
                                         .code = "native",
                                         .max_clock_mhz = 2145,
                                         .power_limit_w = 250,
                                         .default_power_limit_w = 250,
                                         .max_pcie_generation = 3,
                                         .max_pcie_width = 16,
                                         .sensors = {.clock_mhz = 765,
                                                     .temperature_c = 40,
                                                     .pcie_generation = 1,
                                                     .pcie_width = 16,
                                                     .busy_percent = 0,
                                                     .used_bytes = mebibytes(214),
                                                     .clock_events = 0x4,
                                                     .processes = 0,
                                                     .performance_state = 8}},
                                 .working = {.clock_mhz = 2055,
                                             .temperature_c = 45,
                                             .pcie_generation = 3,
                                             .pcie_width = 16,
                                             .busy_percent = 100,
                                             .clock_events = 0,
                                             .performance_state = 2},
                                 .upload_bytes_per_s = 12.6e9};

/// The same card under Windows with driver 591.86, which lists ten programs of the desktop as
/// computing.
inline const PublicCard rtx_2080_windows = [] {
  PublicCard card = rtx_2080;
  card.gpu.wddm = true;
  card.gpu.sensors = {.clock_mhz = 300,
                      .temperature_c = 40,
                      .pcie_generation = 3,
                      .pcie_width = 16,
                      .busy_percent = 0,
                      .used_bytes = mebibytes(702),
                      .clock_events = 0x1,
                      .processes = 10,
                      .performance_state = 8};
  return card;
}();

/// Derived, since no whole dump was found: the data sheet's 35 W model with its boost clock and 8
/// lanes, and the top and resting clocks of the RTX 2000 Ada below, which has the same chip.
inline const PublicCard rtx_4060_laptop{.gpu = {.name = "NVIDIA GeForce RTX 4060 Laptop GPU",
                                                .memory_bytes = mebibytes(8188),
                                                .multiprocessors = 24,
                                                .code = "native",
                                                .max_clock_mhz = 3105,
                                                .power_limit_w = 35,
                                                .default_power_limit_w = 35,
                                                .max_pcie_generation = 4,
                                                .max_pcie_width = 16,
                                                .sensors = {.clock_mhz = 210,
                                                            .pcie_generation = 1,
                                                            .pcie_width = 8,
                                                            .busy_percent = 0,
                                                            .clock_events = 0x1,
                                                            .processes = 0,
                                                            .performance_state = 8}},
                                        .working = {.clock_mhz = 1470,
                                                    .pcie_generation = 4,
                                                    .pcie_width = 8,
                                                    .busy_percent = 100,
                                                    .clock_events = 0x4,
                                                    .performance_state = 0},
                                        .upload_bytes_per_s = 12.6e9};

/// At rest, a dump of December 2023 from a Linux desktop on a PCIe 3 board, where a browser holds
/// a compute context and the card is a third busy in P8. At work, another owner's clock and
/// temperature, from report 697 of noonghunna/club-3090. Derived: the link and load at work.
inline const PublicCard rtx_4090{.gpu = {.name = "NVIDIA GeForce RTX 4090",
                                         .memory_bytes = mebibytes(24564),
                                         .multiprocessors = 128,
                                         .code = "native",
                                         .watchdog = true,
                                         .max_clock_mhz = 3105,
                                         .power_limit_w = 450,
                                         .default_power_limit_w = 450,
                                         .max_pcie_generation = 4,
                                         .max_pcie_width = 16,
                                         .sensors = {.clock_mhz = 210,
                                                     .temperature_c = 40,
                                                     .pcie_generation = 1,
                                                     .pcie_width = 16,
                                                     .busy_percent = 34,
                                                     .used_bytes = mebibytes(609),
                                                     .clock_events = 0x1,
                                                     .processes = 1,
                                                     .performance_state = 8}},
                                 .working = {.clock_mhz = 2820,
                                             .temperature_c = 43,
                                             .pcie_generation = 3,
                                             .pcie_width = 16,
                                             .busy_percent = 100,
                                             .clock_events = 0,
                                             .performance_state = 2},
                                 .upload_bytes_per_s = 12.6e9};

/// nvidia_gpu_exporter's capture of a split H100 with three programs at work in its instances,
/// which stands for both readings. MIG reports no load.
inline const PublicCard h100_mig = [] {
  constexpr GpuSensors sensors{.clock_mhz = 1980,
                               .temperature_c = 53,
                               .pcie_generation = 5,
                               .pcie_width = 16,
                               .used_bytes = mebibytes(11125),
                               .clock_events = 0,
                               .processes = 3,
                               .performance_state = 0};
  return PublicCard{.gpu = {.name = "NVIDIA H100 80GB HBM3",
                            .memory_bytes = mebibytes(81559),
                            .multiprocessors = 132,
                            .code = "native",
                            .max_clock_mhz = 1980,
                            .power_limit_w = 700,
                            .default_power_limit_w = 700,
                            .max_pcie_generation = 5,
                            .max_pcie_width = 16,
                            .sensors = sensors,
                            .mig = true},
                    .working = sensors,
                    .upload_bytes_per_s = 50e9};
}();

/// Report 103 of noonghunna/club-3090: limited to half its power. The top clock is that of
/// Telegraf's rtx-3090-v12.xml. Derived: the load.
inline const PublicCard capped_rtx_3090{.gpu = {.name = "NVIDIA GeForce RTX 3090",
                                                .max_clock_mhz = 2100,
                                                .power_limit_w = 210,
                                                .default_power_limit_w = 420},
                                        .working = {.clock_mhz = 1395,
                                                    .temperature_c = 35,
                                                    .busy_percent = 100,
                                                    .clock_events = 0x4,
                                                    .performance_state = 2},
                                        .upload_bytes_per_s = 25e9};

/// Report 1237 of NVIDIA/open-gpu-kernel-modules and 2416 of secureblue: a faulty power reading
/// holds it at its lowest clock. Derived: the load.
inline const PublicCard stuck_rtx_2000{
    .gpu = {.name = "NVIDIA RTX 2000 Ada Generation Laptop GPU",
            .max_clock_mhz = 3105,
            .power_limit_w = 35,
            .default_power_limit_w = 45},
    .working = {.clock_mhz = 210, .temperature_c = 48, .busy_percent = 100, .clock_events = 0x24},
    .upload_bytes_per_s = 12.6e9};

}  // namespace feldspar::testing
