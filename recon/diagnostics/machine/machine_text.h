#pragma once

#include "recon/diagnostics/machine/machine.h"

namespace feldspar {

/// Bits of GpuSensors::clock_events, as NVML defines them.
namespace clock_event {
inline constexpr std::uint64_t idle = 0x1;
inline constexpr std::uint64_t set_by_user = 0x2;
inline constexpr std::uint64_t power_limit = 0x4;
inline constexpr std::uint64_t hardware_slowdown = 0x8;
inline constexpr std::uint64_t heat = 0x20 | 0x40;
inline constexpr std::uint64_t power_brake = 0x80;
inline constexpr std::uint64_t harmful = hardware_slowdown | heat | power_brake;
}  // namespace clock_event

/// Each says "unavailable" for what the driver does not report.
std::string clock_events_text(std::optional<std::uint64_t> events);
std::string link_text(std::optional<int> generation, std::optional<int> width);
std::string reading_text(std::optional<double> value, std::string_view unit);

/// A line of the machine report, for the terminal, the panel and comparisons alike.
struct MachineLine {
  std::string section;
  std::string label;
  std::string value;
  bool fleeting = false;  ///< Differs from moment to moment.
};

std::vector<MachineLine> machine_lines(const Machine& machine);
std::vector<MachineLine> ceiling_lines(const Ceilings& ceilings);

}  // namespace feldspar
