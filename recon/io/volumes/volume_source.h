#pragma once

#include <concepts>
#include <memory>
#include <stop_token>
#include <string>

#include "recon/volume/slicing.h"

namespace feldspar {

class VolumeFile;

inline constexpr const char* attenuation_unit = "1/mm";
inline constexpr const char* hounsfield_unit = "HU";

/// A volume in memory, or one that stays on disk with a reduced copy in memory. Cheap to copy, and
/// for any number of threads. Whatever may read the disk takes a stop token.
class VolumeSource {
 public:
  VolumeSource() = default;
  /// Null gives none.
  template <std::convertible_to<const Volume&> Held>
  VolumeSource(std::shared_ptr<Held> volume, std::string unit = attenuation_unit)
      : resident_(std::move(volume)), unit_(std::move(unit)) {}
  /// part() refuses more than `memory_bytes`. Only views need a reduced copy.
  VolumeSource(const VolumeFile& file, std::int64_t memory_bytes,
               std::shared_ptr<const Volume> reduced = {});

  explicit operator bool() const { return resident_ || file_; }
  bool operator==(const VolumeSource&) const = default;

  const Grid& grid() const;
  /// Of the values; empty if it is not known.
  const std::string& unit() const { return unit_; }
  bool on_disk() const { return file_ != nullptr; }

  /// The volume itself or, if that is on disk, its reduced copy.
  const std::shared_ptr<const Volume>& resident() const { return resident_; }

  /// Null for a volume in memory.
  const VolumeFile* file() const { return file_.get(); }

  Image sample(const Plane& plane, Interpolation interpolation = Interpolation::linear) const;
  void read(const Box& box, std::span<float> out, const std::stop_token& stop = {}) const;
  /// A volume in memory with all the voxels that values within `bounds` depend on, and maybe more.
  /// Throws, with `remedy`, if they are too many.
  std::shared_ptr<const Volume> part(const Bounds& bounds, const std::string& remedy,
                                     const std::stop_token& stop = {}) const;

  /// With lengths multiplied by `factor`, and values by `gain`.
  VolumeSource scaled(double factor, double gain, const std::stop_token& stop = {}) const;

 private:
  std::shared_ptr<const Volume> resident_;
  std::shared_ptr<const VolumeFile> file_;
  std::string unit_;
  std::int64_t memory_bytes_ = 0;
};

}  // namespace feldspar
