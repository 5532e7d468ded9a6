#pragma once

#include <cuda_runtime_api.h>

#include "recon/cuda/fbp/filtered_cells.h"
#include "recon/methods/fbp/view_sequence.h"
#include "recon/preprocess/pixel_math.h"
#include "recon/scan/projection_source.h"

namespace feldspar {

/// Some lines of a batch, which counts the rows of all its views one after another. Lines 2n and
/// 2n + 1 of a piece are the real and imaginary parts of complex row n.
struct FilterPiece {
  float2* complex_rows = nullptr;
  int first_line = 0;
  int lines = 0;
  bool ends_batch = false;
  int first_stored_line = 0;  ///< The line that the stored pixels begin with.
  int first_place = 0;        ///< Of the batch, in the sequence.
  ViewSequence sequence;
  RowRange rows;
  FilterLayout layout;
  /// Each line has a complex row to itself, whose imaginary part becomes its Hilbert transform.
  bool with_hilbert = false;

  FELDSPAR_HOST_DEVICE int view_of(int in_batch) const {
    return sequence.view_at(first_place + in_batch);
  }
};

/// Dark, flat, logarithm, weights and padding in one pass over the batch's stored pixels.
void launch_preprocess(const FilterPiece& piece, const Preprocessing& preprocessing,
                       const void* stored, PixelType type, cudaStream_t stream);
/// The first two passes of unfused.h. `integrals` holds the piece's lines only.
void launch_line_integrals(const FilterPiece& piece, const IntensityModel& model,
                           const void* stored, PixelType type, float* integrals,
                           cudaStream_t stream);
void launch_corrections(const FilterPiece& piece, const IntensityModel& model, float* integrals,
                        cudaStream_t stream);
void launch_apply_response(const FilterPiece& piece, const float* response, cudaStream_t stream);

void launch_store(const FilterPiece& piece, const FilteredCells& cells, cudaStream_t stream);
void launch_store(const FilterPiece& piece, cudaSurfaceObject_t surface, cudaStream_t stream);
void launch_clear(cudaSurfaceObject_t surface, int columns, int rows, int layers, int channels,
                  cudaStream_t stream);

/// Has the driver load, or compile, the kernels now.
void load_filter_kernels();

}  // namespace feldspar
