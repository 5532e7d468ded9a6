#pragma once

#include <feldspar/feldspar.h>

#include "recon/run/run.h"

// In namespace v1 a bare name is the public type, and feldspar::Name is the engine's.
namespace feldspar::v1 {

struct Scan::State {
  /// With no path for a scan in memory.
  Recipe recipe;
  feldspar::Scan scan;
  /// From memory; they take the place of the scan's own.
  std::shared_ptr<const ProjectionSource> flats, darks;
};

struct Internals {
  static void apply(const Options& options, Recipe& recipe);
  static Scan wrap(Scan::State state);
  static Request request(const Scan& scan, const Options& options);
  static bool borrows_pixels(const Scan& scan) {
    return scan.state_->recipe.scan.empty() || scan.state_->flats || scan.state_->darks;
  }
};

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
