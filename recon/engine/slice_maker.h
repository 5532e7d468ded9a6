#pragma once

#include "recon/align/trial_slices.h"
#include "recon/engine/reconstructor.h"

namespace feldspar {

/// Refers to `reconstructor` and `scan`.
inline SliceMaker slice_maker(Reconstructor& reconstructor, const Scan& scan,
                              std::stop_token stop = {}) {
  return [&reconstructor, &scan, stop = std::move(stop)](const Options& options) {
    MemorySink sink;
    reconstructor.run(scan, options, sink, stop);
    return sink.volume();
  };
}

}  // namespace feldspar
