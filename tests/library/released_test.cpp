// What programs built against an earlier release rely on, beside released-symbols.txt.
// Add to this file; never change a line of it.

#include <feldspar/feldspar.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>

namespace {

using namespace feldspar::v1;

template <typename Type, typename... Members>
constexpr bool holds_just = sizeof(Type) == sizeof(std::tuple<Members...>);

static_assert(static_cast<int>(ErrorKind::input) == 0 && static_cast<int>(ErrorKind::machine) == 1);
static_assert(static_cast<int>(ErrorKind::output) == 2);
static_assert(static_cast<int>(ErrorKind::interrupted) == 3);
static_assert(static_cast<int>(Beam::cone) == 0 && static_cast<int>(Beam::parallel) == 1);
static_assert(static_cast<int>(Existing::refuse) == 0 && static_cast<int>(Existing::replace) == 1);
static_assert(static_cast<int>(Existing::resume) == 2);

static_assert(sizeof(View) == 96 && offsetof(View, detector_centre) == 24 &&
              offsetof(View, column_step) == 48 && offsetof(View, row_step) == 72);
static_assert(sizeof(Grid) == 144 && offsetof(Grid, spacing_mm) == 24 &&
              offsetof(Grid, origin_mm) == 48 && offsetof(Grid, axes) == 72);
static_assert(sizeof(Images) == 32 && offsetof(Images, columns) == 24);
static_assert(std::is_same_v<decltype(Images::pixels),
                             std::variant<std::span<const float>, std::span<const std::uint16_t>>>);
static_assert(sizeof(Volume) == 160 && offsetof(Volume, voxels) == 144);
static_assert(sizeof(Progress) == 24 && offsetof(Progress, seconds_left) == 8);
static_assert(holds_just<Note, bool, std::string, std::string> && offsetof(Note, id) == 8);
static_assert(holds_just<Error, std::runtime_error, ErrorKind, std::string>);
static_assert(holds_just<Options, std::map<std::string, std::string>>);
static_assert(holds_just<Scan, std::shared_ptr<void>> && holds_just<Reconstructor, void*>);

static_assert(sizeof(Input) == 72 && offsetof(Input, shape) == 8 &&
              offsetof(Input, strides) == 32 && offsetof(Input, gpu) == 56 &&
              offsetof(Input, stream) == 64);
static_assert(holds_just<Geometry, std::shared_ptr<void>> && holds_just<Projector, void*>);
static_assert(holds_just<Prepared, Geometry, Grid, std::shared_ptr<float[]>>);
static_assert(holds_just<Analysis, std::filesystem::path, std::map<std::string, std::string>,
                         std::function<void()>>);

// A symbol's name does not hold the type that it returns.
[[maybe_unused]] void returned_types(Reconstructor& reconstructor, const Scan& scan) {
  static_assert(std::is_same_v<decltype(reconstructor.to_memory(scan)), Volume>);
  static_assert(std::is_same_v<decltype(reconstructor.to_file(scan, "")), Grid>);
  static_assert(std::is_same_v<decltype(reconstructor.profile_json()), std::string>);
  static_assert(std::is_same_v<decltype(Options().set("", 0)), Options&>);
  static_assert(std::is_same_v<decltype(Options::names()), std::vector<std::string>>);
  static_assert(std::is_same_v<decltype(version()), std::string>);
}

TEST(Released, OptionsKeepTheirNames) {
  const std::vector<std::string> names = Options::names();
  std::istringstream released(
      "flat flat-after dark raw-layout input-kind i0 geometry angles beam source-to-axis "
      "source-to-detector pixel arc direction rotation-axis axis-offset central-row tilt slant "
      "shifts crop bin skip-views view-step bad-pixels zingers drift rings extend-rows denoise "
      "scatter polynomial beam-hardening window cutoff pad short-scan-gap offset-detector method "
      "iterations start subset-views relaxation non-negative tv size spacing origin axes mask "
      "backend threads memory-limit gpu-memory-limit detailed-profile type range water water-ball "
      "devices");
  for (std::string name; released >> name;) EXPECT_EQ(std::ranges::count(names, name), 1) << name;
}

}  // namespace
