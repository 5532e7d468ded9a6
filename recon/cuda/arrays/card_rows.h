#pragma once

#include "recon/methods/array_view.h"

namespace feldspar {

/// Waits for what the owner of an array on a card has begun, and for copy_plane() into it.
void wait_for_card(const ArrayView& array);

/// Copies the first plane between the host and a card, either way, from any thread.
void copy_plane(const ArrayView& from, const ArrayView& to);

}  // namespace feldspar
