#pragma once

#include <array>
#include <string_view>

#include "recon/geometry/geometry.h"
#include "recon/volume/slicing.h"

namespace feldspar {

/// Axial is seen from above, down the rotation axis. Coronal is seen from where the source stands
/// at 0 degrees and sagittal from 90 degrees, both with the rotation axis upright.
enum class SliceKind { axial, coronal, sagittal };

inline constexpr std::array slice_kinds{SliceKind::axial, SliceKind::coronal, SliceKind::sagittal};

constexpr std::string_view slice_name(SliceKind kind) {
  return kind == SliceKind::axial ? "Axial" : kind == SliceKind::coronal ? "Coronal" : "Sagittal";
}

constexpr PlaneAxes slice_axes(SliceKind kind, Frame frame) {
  const Vec3 right = kind == SliceKind::sagittal ? Vec3{0, 1, 0} : Vec3{1, 0, 0};
  const Vec3 up = kind == SliceKind::axial ? Vec3{0, 1, 0} : Vec3{0, 0, 1};
  return {.right = from_scanner_frame(frame, right), .up = from_scanner_frame(frame, up)};
}

}  // namespace feldspar
