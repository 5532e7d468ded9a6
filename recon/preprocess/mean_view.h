#pragma once

#include <stop_token>

#include "recon/options/options.h"
#include "recon/scan/projection_source.h"

namespace feldspar {

/// What stays on the detector while the object turns, in stored values.
struct MeanView {
  Image mean;
  /// The same without the fine traces that moving edges leave where they turn back. It costs more
  /// than all the rest, and is empty unless it was asked for.
  Image steady;
  /// Two single views, a third of the scan apart, which tell what never changes.
  Image first, later;
};

/// The memory that making and using one takes.
inline constexpr int mean_view_images = 6;

MeanView mean_view(const ProjectionSource& source, InputKind kind, bool with_steady,
                   const std::stop_token& stop);

}  // namespace feldspar
