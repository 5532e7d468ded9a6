#pragma once

#include <cmath>
#include <filesystem>
#include <mutex>
#include <span>

#include "recon/base/note.h"
#include "recon/io/writers/coding.h"

namespace feldspar {

/// Counts the values that integer samples cannot stand for, from any number of threads.
class Clipping {
 public:
  void count(const Coding& coding, std::span<const float> attenuation);
  /// Empty if nothing was clipped.
  Notes notes(const std::filesystem::path& file) const;

 private:
  std::mutex mutex_;
  Coding coding_;
  std::int64_t below_ = 0, above_ = 0;
  float lowest_ = HUGE_VALF, highest_ = -HUGE_VALF;
};

}  // namespace feldspar
