#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>
#include <thread>

#include "recon/io/recipes/recipe.h"
#include "recon/io/writers/projection_writer.h"
#include "tests/support/scans.h"

namespace feldspar::testing {

// A ball of water with one dense bead, at a place that every mirror and swap of axes moves.
inline constexpr double ball_radius_mm = 90;
inline constexpr Vec3 bead_mm{48, 22, -34};
inline constexpr double bead_attenuation = 0.06;

inline Phantom bead_phantom() {
  return {{.radii_mm = {ball_radius_mm, ball_radius_mm, ball_radius_mm},
           .attenuation = water_attenuation},
          {.centre_mm = bead_mm,
           .radii_mm = {13, 13, 13},
           .attenuation = bead_attenuation - water_attenuation}};
}

inline Options options_of(const CircularScan& circle) {
  return {.source_to_axis_mm = circle.source_to_axis_mm,
          .source_to_detector_mm = circle.source_to_detector_mm,
          .pixel_mm = circle.pixel_mm};
}

/// A folder of images that says nothing of its geometry.
inline void write_bead_images(const std::filesystem::path& folder, const CircularScan& circle) {
  write_projection_folder(
      folder, *phantom_source(bead_phantom(), circular_geometry(circle), {.i0 = 60'000}));
}

inline void write_bead_scan(const std::filesystem::path& folder,
                            const CircularScan& circle = test_circle()) {
  write_bead_images(folder, circle);
  save_recipe(folder / folder_recipe_name, {.scan = folder, .options = options_of(circle)});
}

/// Reads as slowly as a network drive, so that a run lasts until a test interrupts it.
class SlowSource final : public ProjectionSource {
 public:
  explicit SlowSource(std::shared_ptr<const ProjectionSource> source)
      : source_(std::move(source)) {}

  StackLayout layout() const override { return source_->layout(); }
  Access access() const override { return Access::rows; }
  std::string name(int view) const override { return source_->name(view); }
  void read(int view, RowRange rows, std::span<std::byte> out) const override {
    ++reads;
    if (before_read) before_read();
    if (slow) std::this_thread::sleep_for(std::chrono::milliseconds(50));
    source_->read(view, rows, out);
  }

  mutable std::atomic<int> reads = 0;
  std::atomic<bool> slow = true;
  /// May throw. Set it while nothing reads.
  std::function<void()> before_read;

 private:
  std::shared_ptr<const ProjectionSource> source_;
};

}  // namespace feldspar::testing
