#pragma once

#include "recon/cpu/filtered_views.h"
#include "recon/methods/backend.h"

namespace feldspar {

/// Preprocesses and ramp-filters the given rows of a batch of stored views.
void filter_batch(const PassContext& context, std::span<const std::byte> stored, ViewRange batch,
                  RowRange rows, FilteredViews& filtered);

}  // namespace feldspar
