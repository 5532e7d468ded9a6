#pragma once

#include <map>
#include <thread>

#include "recon/diagnostics/report/run_report.h"

namespace feldspar {

/// Reads the sensors on a thread of its own: five times a second at first, then ever less often.
class Sampler {
 public:
  explicit Sampler(bool with_gpus);

  void stop();

  /// After stop(). Times count from `origin_s` of now_s(), and the GPU is the one on that bus.
  std::vector<Sample> samples(double origin_s, const std::string& pci_bus_id) const;
  /// After stop(): the cards, with their last readings.
  const std::vector<GpuReport>& cards() const { return cards_; }
  /// After stop(): the time spent reading sensors.
  double busy_s() const { return busy_s_; }

 private:
  struct Reading {
    Sample host;
    std::map<std::string, GpuSensors> gpus;
  };

  void sample_until(const std::stop_token& stop, bool with_gpus);

  std::vector<Reading> readings_;
  std::vector<GpuReport> cards_;
  double busy_s_ = 0;
  std::jthread thread_;
};

}  // namespace feldspar
