#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace feldspar {

enum class SampleType { float32, uint8, uint16, int16 };

/// In the order of SampleType.
inline constexpr std::array<std::string_view, 4> sample_type_names{"float32", "uint8", "uint16",
                                                                   "int16"};

/// How a volume is stored.
struct OutputOptions {
  bool overwrite = false;
  /// Keeps the slices that an interrupted run of the same work left on the disk.
  bool resume = false;
  /// The caller saves a recipe beside it. If not, an earlier volume's recipe is removed.
  bool recipe_follows = false;
  /// Waits for the disk. Without it, a power cut can damage the result, and nothing can be resumed.
  bool flush = true;
  /// float32 if empty; for DICOM, int16.
  std::optional<SampleType> type;
  /// The values that the lowest and highest integer stand for. If empty, whole Hounsfield units or
  /// else a range that holds the whole volume.
  std::optional<std::array<double, 2>> range;
  /// Water's attenuation in 1/mm. With it, values and `range` are Hounsfield units.
  std::optional<double> water_attenuation;
  /// Measures water's attenuation instead, in the ball (x, y, z, radius) in mm.
  std::optional<std::array<double, 4>> water_ball_mm;
  /// The values come in Hounsfield units, from a volume that is being converted.
  bool given_hounsfield = false;
  /// They come from a volume that states no unit, so the file states none either.
  bool given_no_unit = false;

  bool operator==(const OutputOptions&) const = default;
};

// For flags, the recipe and forms.
inline constexpr std::string_view type_help =
    "The voxel type of the file: float32, uint8, uint16 or int16. Default: float32, or int16 for "
    "DICOM.";
inline constexpr std::string_view range_help =
    "For an integer type, the values that the lowest and highest integer stand for. Default: a "
    "range that holds every voxel, or steps of one Hounsfield unit.";
inline constexpr std::string_view water_help =
    "Attenuation of water in 1/mm. With it, values are Hounsfield units.";
inline constexpr std::string_view water_ball_help =
    "Measures water for Hounsfield units in the ball X,Y,Z,RADIUS, in mm.";

}  // namespace feldspar
