#include "recon/cuda/arrays/card_rows.h"

#include <algorithm>

#include "recon/cuda/device/check.h"

namespace feldspar {

void wait_for_card(const ArrayView& array) {
  check(cudaSetDevice(array.card), "choosing the array's card");
  check(cudaStreamSynchronize(static_cast<cudaStream_t>(array.stream)), "waiting for an array");
  check(cudaStreamSynchronize(nullptr), "waiting for an array");
}

void copy_plane(const ArrayView& from, const ArrayView& to) {
  check(cudaSetDevice(std::max(from.card, to.card)), "choosing the array's card");
  check(cudaMemcpy2D(to.data, sizeof(float) * to.row_stride, from.data,
                     sizeof(float) * from.row_stride, sizeof(float) * from.columns, from.rows,
                     cudaMemcpyDefault),
        "copying an array");
}

}  // namespace feldspar
