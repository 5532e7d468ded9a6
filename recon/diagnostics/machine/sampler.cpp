#include "recon/diagnostics/machine/sampler.h"

#include <algorithm>
#include <condition_variable>

#include "recon/base/recorder.h"
#include "recon/diagnostics/machine/nvml.h"

namespace feldspar {
namespace {

constexpr double shortest_pause_s = 0.2;
// With pauses of this share of the time gone by, a night's run has about a thousand samples.
constexpr double pause_share = 0.01;

}  // namespace

Sampler::Sampler(bool with_gpus)
    : thread_([this, with_gpus](const std::stop_token& stop) { sample_until(stop, with_gpus); }) {}

void Sampler::stop() {
  thread_.request_stop();
  if (thread_.joinable()) thread_.join();
}

void Sampler::sample_until(const std::stop_token& stop, bool with_gpus) {
  const double began_s = now_s();
  const double cpu_before_s = process_usage().cpu_s;
  // The library loads here, while the run makes its context, and not on the run's thread.
  if (with_gpus) cards_ = nvml_cards();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  do {
    const double time_s = now_s();
    const ProcessUsage usage = process_usage();
    Reading& reading = readings_.emplace_back();
    const bool just_read = readings_.size() == 1;
    for (GpuReport& card : cards_) {
      if (!just_read) card.sensors = nvml_sensors(card.pci_bus_id);
      reading.gpus[card.pci_bus_id] = card.sensors;
    }
    reading.host = {
        .time_s = time_s, .cpu_s = usage.cpu_s - cpu_before_s, .host_bytes = usage.resident_bytes};
    busy_s_ += now_s() - time_s;
    const std::chrono::duration<double> pause(
        std::max(shortest_pause_s, pause_share * (time_s - began_s)));
    never.wait_for(lock, stop, pause, [] { return false; });
  } while (!stop.stop_requested());
}

std::vector<Sample> Sampler::samples(double origin_s, const std::string& pci_bus_id) const {
  std::vector<Sample> result;
  for (const Reading& reading : readings_) {
    Sample& sample = result.emplace_back(reading.host);
    sample.time_s -= origin_s;
    if (const auto gpu = reading.gpus.find(pci_bus_id); gpu != reading.gpus.end())
      sample.gpu = gpu->second;
  }
  return result;
}

}  // namespace feldspar
