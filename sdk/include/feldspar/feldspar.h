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

/// Floats that the caller owns, in the computer's memory or a GPU's. Projections have the axes
/// (view, row, column) and volumes (z, y, x). Values along the last axis must be adjacent.
template <typename Value>
struct Array {
  Value* data = nullptr;
  std::array<std::int64_t, 3> shape{};
  /// The steps along the first two axes, in values. Empty means no gaps. Projections stored in
  /// ASTRA's order, (row, view, column), have {columns, views × columns}.
  std::optional<std::array<std::int64_t, 2>> strides;
  /// CUDA's number of the GPU that holds it; -1 is the computer's memory.
  int gpu = -1;
  /// A cudaStream_t. A call waits for the work on it, and has ended its own when it returns.
  void* stream = nullptr;
};
using Input = Array<const float>;
using Output = Array<float>;

/// A 3 × 4 matrix by rows, from mm to the column and row of a pixel.
using Matrix = std::array<double, 12>;

/// Where every view was taken. It never changes, and is cheap to copy.
class Geometry {
 public:
  /// A radius makes the detector cylindrical, as in ASTRA's cyl_cone_vec.
  FELDSPAR_API static Geometry from_views(std::span<const View> views, int columns, int rows,
                                          Beam beam = Beam::cone, double detector_radius_mm = 0);
  FELDSPAR_API static Geometry from_matrices(std::span<const Matrix> matrices, int columns,
                                             int rows);
  /// What --geometry takes. RTK's XML needs the option `pixel`, and keeps RTK's frame.
  FELDSPAR_API static Geometry read(const std::filesystem::path& file, int columns, int rows,
                                    const Options& options = {});
  /// From the options of the geometry, such as `source-to-axis`, `pixel` and `helix-rise`.
  FELDSPAR_API static Geometry circular(std::span<const double> angles_deg, int columns, int rows,
                                        const Options& options);

  Geometry(const Geometry&) = default;
  Geometry& operator=(const Geometry&) = default;

  /// In the frame of the volumes.
  FELDSPAR_API std::vector<View> views() const;
  /// That of its projections.
  FELDSPAR_API std::array<std::int64_t, 3> shape() const;
  FELDSPAR_API Beam beam() const;
  FELDSPAR_API double detector_radius_mm() const;

 private:
  friend struct Internals;
  struct State;
  explicit Geometry(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  std::shared_ptr<const State> state_;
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

  FELDSPAR_API static Scan placed(const Images& projections, const Geometry& geometry);

  // With no move, which would leave an empty Scan behind.
  Scan(const Scan&) = default;
  Scan& operator=(const Scan&) = default;

  /// The same scan with flat or dark fields from memory, in place of any that it had.
  [[nodiscard]] FELDSPAR_API Scan with_flats(const Images& flats) const;
  [[nodiscard]] FELDSPAR_API Scan with_darks(const Images& darks) const;

  /// What `feldspar inspect --json` prints.
  FELDSPAR_API std::string inspection_json(const Options& options = {}) const;
  /// What `feldspar align --json` prints.
  FELDSPAR_API std::string alignment_json(const Options& options = {},
                                          const std::stop_token& stop = {}) const;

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

/// The whole field of view, in voxels of a pixel's size, unless the options of the grid say
/// otherwise.
FELDSPAR_API Grid default_grid(const Geometry& geometry, const Options& options = {});

/// A scan as the reconstruction sees it: aligned, cropped, binned, corrected and flat.
struct Prepared {
  Geometry geometry;
  Grid grid;  ///< Of the volume, in that geometry's frame.
  /// Whole views, one after another. Copies share them.
  std::shared_ptr<float[]> line_integrals;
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

  /// The grid that a run with these options has.
  FELDSPAR_API Grid grid_of(const Scan& scan, const Options& options = {},
                            const std::stop_token& stop = {});
  /// Into an array of that grid's shape.
  FELDSPAR_API void to_array(const Scan& scan, const Output& volume, const Options& options = {},
                             const std::stop_token& stop = {});
  /// From line integrals. If both arrays are on a GPU, plain FDK does not leave it.
  FELDSPAR_API void to_array(const Input& projections, const Geometry& geometry, const Grid& grid,
                             const Output& volume, const Options& options = {},
                             const std::stop_token& stop = {});
  FELDSPAR_API Prepared prepare(const Scan& scan, const Options& options = {},
                                const std::stop_token& stop = {});

  /// What `--profile` saves, for the last run, also if it failed. Empty if it was refused at once.
  FELDSPAR_API std::string profile_json() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The system matrix of a flat detector, by Joseph's method, and its exact transpose. Use it from
/// one thread at a time.
class Projector {
 public:
  /// Of the options, `backend`, `devices` and `threads` count.
  FELDSPAR_API Projector(const Geometry& geometry, const Grid& grid, const Options& options = {});
  FELDSPAR_API ~Projector();
  Projector(const Projector&) = delete;
  Projector& operator=(const Projector&) = delete;

  /// From 1/mm to line integrals.
  FELDSPAR_API void forward(const Input& volume, const Output& projections,
                            const std::stop_token& stop = {});
  FELDSPAR_API void transpose(const Input& projections, const Output& volume,
                              const std::stop_token& stop = {});

  /// Such as a fall back to the CPU.
  FELDSPAR_API std::vector<Note> notes() const;
  /// The stages of the last call.
  FELDSPAR_API std::string profile_json() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// What `feldspar analyse` does. The results are what it prints with --json.
class Analysis {
 public:
  Analysis() = default;
  /// A saved analysis, with its limits.
  explicit Analysis(std::filesystem::path template_file) : template_(std::move(template_file)) {}

  /// A flag without its dashes, as in Options. Several fits or limits go on a line each.
  FELDSPAR_API Analysis& set(std::string_view name, std::string_view text);
  void on_progress(std::function<void(const Progress&)> callback) {
    progress_ = std::move(callback);
  }

  FELDSPAR_API std::string results_json(const std::filesystem::path& volume,
                                        const std::stop_token& stop = {}) const;
  /// Of an array in the computer's memory, without gaps.
  FELDSPAR_API std::string results_json(const Input& volume, const Grid& grid,
                                        const std::stop_token& stop = {}) const;

 private:
  friend struct Internals;
  std::filesystem::path template_;
  std::map<std::string, std::string> texts_;
  std::function<void(const Progress&)> progress_;
};

}  // namespace feldspar::v1

// The library's own source has other types of these names.
#ifndef FELDSPAR_BUILDING_LIBRARY
namespace feldspar {
using namespace v1;
}
#endif
