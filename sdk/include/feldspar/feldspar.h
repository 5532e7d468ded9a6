// Feldspar's public interface; docs/library.md is its manual. Later releases only add to it.
// Lengths are mm, angles degrees, results 1/mm, and all text is UTF-8.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#if !defined(_WIN32)
#define FELDSPAR_API __attribute__((visibility("default")))
#elif defined(FELDSPAR_BUILDING_LIBRARY)
#define FELDSPAR_API __declspec(dllexport)
#else
#define FELDSPAR_API __declspec(dllimport)
#endif

namespace feldspar::v1 {

/// Of the library that is running, such as "0.1.0".
FELDSPAR_API std::string version();

enum class ErrorKind { input, machine, output, interrupted };

/// what() names the file and the cause; remedy() says what to do.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& cause, std::string remedy)
      : std::runtime_error(cause), kind_(kind), remedy_(std::move(remedy)) {}

  ErrorKind kind() const { return kind_; }
  const std::string& remedy() const { return remedy_; }

 private:
  ErrorKind kind_;
  std::string remedy_;
};

/// The flags of `feldspar reconstruct`, without their dashes. What is not set is left to the scan's
/// files or to its default. set() throws at once for an unknown name or an impossible value.
class Options {
 public:
  /// Text as it would be typed: "hann", "auto", "8G", "true". Several files go on a line each.
  FELDSPAR_API Options& set(std::string_view name, std::string_view text);
  FELDSPAR_API Options& set(std::string_view name, double number);
  FELDSPAR_API Options& set(std::string_view name, std::initializer_list<double> numbers);

  FELDSPAR_API static std::vector<std::string> names();

 private:
  friend struct Internals;
  std::map<std::string, std::string> texts_;
};

using Vector = std::array<double, 3>;

enum class Beam { cone, parallel };

/// One projection's place. The rotation axis is z, through the origin.
struct View {
  Vector source{};  ///< For a parallel beam, the direction in which the rays travel.
  Vector detector_centre{};
  Vector column_step{};  ///< From a pixel to the one in the next column.
  Vector row_step{};
};

/// Whole images in the caller's memory, one after another, each row by row. They are not copied:
/// keep them, unchanged, for as long as a Scan made from them is used.
struct Images {
  std::variant<std::span<const float>, std::span<const std::uint16_t>> pixels;
  int columns = 0;
  int rows = 0;
};

/// Projections, with what is known of their geometry. It never changes, and is cheap to copy.
class Scan {
 public:
  /// A folder of images, a scanner's metadata file, a 3D stack or a recipe. Reads no pixels.
  /// `options` hold for every run of this scan, unless the run overrides them.
  FELDSPAR_API static Scan open(const std::filesystem::path& path, const Options& options = {});
  /// A run's options give the distances and the pixel pitch, and the arc if there are no angles.
  FELDSPAR_API static Scan circular(const Images& projections,
                                    std::span<const double> angles_deg = {});
  FELDSPAR_API static Scan per_view(const Images& projections, std::span<const View> views,
                                    Beam beam = Beam::cone);

  // With no move, which would leave an empty Scan behind.
  Scan(const Scan&) = default;
  Scan& operator=(const Scan&) = default;

  /// The same scan with flat or dark fields from memory, in place of any that it had.
  [[nodiscard]] FELDSPAR_API Scan with_flats(const Images& flats) const;
  [[nodiscard]] FELDSPAR_API Scan with_darks(const Images& darks) const;

 private:
  friend struct Internals;
  struct State;
  explicit Scan(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  std::shared_ptr<const State> state_;
};

/// Voxel (i, j, k) has its centre at origin + i spacing[0] axes[0] + j spacing[1] axes[1] + ...
struct Grid {
  std::array<std::int64_t, 3> size{};
  Vector spacing_mm{};
  Vector origin_mm{};
  std::array<Vector, 3> axes{};
};

struct Volume {
  Grid grid;
  /// i varies fastest, then j, then k. Copies of a Volume share their voxels.
  std::shared_ptr<float[]> voxels;

  float at(std::int64_t i, std::int64_t j, std::int64_t k) const {
    return voxels[(k * grid.size[1] + j) * grid.size[0] + i];
  }
};

struct Progress {
  double fraction = 0;
  std::optional<double> seconds_left;
};

/// Something that was detected, assumed or repaired, in words for the user.
struct Note {
  bool is_warning = false;
  std::string id;  ///< Stable, such as "short-scan".
  std::string message;
};

/// What to do about an output that is there already. `resume` refuses a finished one, and continues
/// an interrupted one; it needs a scan that is wholly in files.
enum class Existing { refuse, replace, resume };

/// Keep it between runs: it holds the GPU's context and buffers, and what it has estimated from the
/// last scan. Use it from one thread at a time. A run that is asked to stop throws an Error of the
/// kind `interrupted`.
class Reconstructor {
 public:
  FELDSPAR_API Reconstructor();
  FELDSPAR_API ~Reconstructor();
  Reconstructor(const Reconstructor&) = delete;
  Reconstructor& operator=(const Reconstructor&) = delete;

  /// Both are called from a run's own threads, one call at a time.
  FELDSPAR_API void on_progress(std::function<void(const Progress&)> callback);
  FELDSPAR_API void on_note(std::function<void(const Note&)> callback);

  FELDSPAR_API Volume to_memory(const Scan& scan, const Options& options = {},
                                const std::stop_token& stop = {});
  /// The extension chooses the format. The volume need not fit in memory.
  FELDSPAR_API Grid to_file(const Scan& scan, const std::filesystem::path& output,
                            const Options& options = {}, Existing existing = Existing::refuse,
                            const std::stop_token& stop = {});

  /// What `--profile` saves, for the last run, also if it failed. Empty if it was refused at once.
  FELDSPAR_API std::string profile_json() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace feldspar::v1

// The library's own source has other types of these names.
#ifndef FELDSPAR_BUILDING_LIBRARY
namespace feldspar {
using namespace v1;
}
#endif
