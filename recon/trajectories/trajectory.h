#pragma once

#include <span>

#include "recon/options/option_spec.h"
#include "recon/scan/scan.h"
#include "recon/trajectories/coverage.h"

namespace feldspar {

/// A kind of path of source and detector. Past make_job() every scan is a plain list of views.
struct Trajectory {
  struct Misfit {
    std::string cause;  ///< Follows a file's name: "describes a …".
    std::string remedy;
  };

  /// Why a geometry is not of this kind; empty if it is.
  std::optional<Misfit> (*misfit)(const Geometry& geometry);
  /// The scan's views, with the `facts` that were typed or estimated. `turn` is a quarter turn.
  Geometry (*place)(const Scan& scan, const ScanFacts& facts, bool turn);
  Coverage (*cover)(const Geometry& geometry, const Options& options, Notes& notes);
  OptionSpecs options;
};

/// The first is that of a scan whose files do not place its views.
std::span<const Trajectory> trajectories();

/// The first that fits. Throws an input error that names `file` if none does.
const Trajectory& classify(const Geometry& geometry, std::string_view file);

}  // namespace feldspar
