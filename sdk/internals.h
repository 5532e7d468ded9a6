#pragma once

#include <feldspar/feldspar.h>

#include "recon/methods/array_view.h"
#include "recon/run/run.h"

namespace feldspar {
struct QaSubject;
}

// In namespace v1 a bare name is the public type, and feldspar::Name is the engine's.
namespace feldspar::v1 {

struct Scan::State {
  /// With no path for a scan in memory.
  Recipe recipe;
  feldspar::Scan scan;
  /// From memory; they take the place of the scan's own.
  std::shared_ptr<const ProjectionSource> flats, darks;
};

struct Geometry::State {
  feldspar::Geometry geometry;
  Frame frame = Frame::axis_z;
};

struct Internals {
  static void apply(const Options& options, Recipe& recipe);
  /// Once the scan is open. The other options still override it.
  static void apply_preset(const Options& options, const feldspar::Scan& scan, Recipe& recipe);
  static Scan wrap(Scan::State state);
  static Geometry geometry(feldspar::Geometry views, Frame frame = Frame::axis_z);
  static const Geometry::State& state_of(const Geometry& geometry) { return *geometry.state_; }
  static bool same(const Geometry& a, const Geometry& b) { return a.state_ == b.state_; }
  static bool same(const Options& a, const Options& b) { return a.texts_ == b.texts_; }
  static bool has(const Options& options, const std::string& name) {
    return options.texts_.contains(name);
  }
  /// Throws if the images do not fit the geometry.
  static Scan placed(std::shared_ptr<const ProjectionSource> images, const Geometry& geometry);
  static std::string results_json(
      const Analysis& analysis,
      const std::function<QaSubject(std::optional<std::int64_t> memory_limit)>& open,
      const std::stop_token& stop);
  static Request request(const Scan& scan, const Options& options);
  static bool borrows_pixels(const Scan& scan) {
    return scan.state_->recipe.scan.empty() || scan.state_->flats || scan.state_->darks;
  }
};

inline Vec3 to_vec3(const Vector& vector) { return {vector[0], vector[1], vector[2]}; }
inline Vector public_vector(Vec3 vector) { return {vector.x, vector.y, vector.z}; }
inline Note public_note(const feldspar::Note& note) {
  return {note.severity == Severity::warning, note.id, note.message};
}
Grid public_grid(const feldspar::Grid& grid);
/// These two throw for what cannot be.
feldspar::Grid engine_grid(const Grid& grid);
ArrayView engine_array(const Input& array);
ArrayView engine_array(const Output& array);
/// Throws if a result would overwrite its input.
void require_apart(const ArrayView& input, const ArrayView& output);
/// Throws if a source lies in the grid, as those of a parallel beam do that is taken for a cone.
void require_outside(const Geometry& geometry, const feldspar::Grid& grid);

feldspar::Options engine_options(const Options& options);

/// Throws the exception that is being handled, as a public Error if it is the engine's.
[[noreturn]] void rethrow_in_public();

template <typename Work>
auto with_public_errors(const Work& work) {
  try {
    return work();
  } catch (...) {
    rethrow_in_public();
  }
}

}  // namespace feldspar::v1
