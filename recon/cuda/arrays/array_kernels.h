#pragma once

#include <cuda_runtime_api.h>

#include "recon/methods/array_view.h"
#include "recon/methods/fbp/view_sequence.h"

namespace feldspar {

/// Which of an array's planes and rows are copied. Rows beyond it repeat its first and last.
struct ArrayWindow {
  ViewSequence sequence;
  int first_place = 0;
  int first_row = 0;
};

/// Fills all of `to`.
void launch_array_copy(const ArrayView& from, ArrayWindow window, const ArrayView& to,
                       cudaStream_t stream);

/// Zeroes each row of a volume outside its stretch.
void launch_masking(const ArrayView& volume, const int2* kept, cudaStream_t stream);

}  // namespace feldspar
