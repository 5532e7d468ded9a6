#include <cstdint>

#include "recon/cuda/device/handles.h"
#include "recon/cuda/fbp/filter_kernels.h"

// Each block works on one complex row, which is two lines.
namespace feldspar {
namespace {

constexpr int threads = 256;

struct Line {
  bool exists;
  int view, row;  ///< Within the batch and the slab's rows.
};

__device__ Line line_of(const FilterPiece& piece, int part) {
  const int block = static_cast<int>(blockIdx.x);
  const int in_piece = piece.with_hilbert ? block : 2 * block + part;
  const int line = piece.first_line + in_piece;
  return {in_piece < piece.lines, line / piece.rows.count, line % piece.rows.count};
}

__device__ float2* complex_row(const FilterPiece& piece) {
  return piece.complex_rows + static_cast<std::size_t>(blockIdx.x) * piece.layout.fft_length;
}

template <typename Pixel>
__global__ void preprocess(FilterPiece piece, Preprocessing preprocessing,
                           const Pixel* __restrict__ stored) {
  const Line lines[2] = {line_of(piece, 0), line_of(piece, 1)};
  float2* __restrict__ out = complex_row(piece);
  for (int place = threadIdx.x; place < piece.layout.fft_length; place += threads) {
    const auto input = [&](const Line& line) {
      if (!line.exists) return 0.0F;
      const std::size_t index = static_cast<std::size_t>(line.view) * piece.rows.count + line.row -
                                piece.first_stored_line;
      return filter_input(preprocessing, stored + index * preprocessing.intensity.columns,
                          piece.view_of(line.view), place,
                          preprocessing.intensity.detector_row(piece.rows.first + line.row));
    };
    out[place] = {input(lines[0]), piece.with_hilbert ? 0.0F : input(lines[1])};
  }
}

// These two have a block for each line.
template <typename Pixel>
__global__ void line_integrals(FilterPiece piece, IntensityModel model,
                               const Pixel* __restrict__ stored, float* __restrict__ integrals) {
  const int line = piece.first_line + static_cast<int>(blockIdx.x);
  const int row = model.detector_row(piece.rows.first + line % piece.rows.count);
  const Pixel* in = stored + static_cast<std::size_t>(line) * model.columns;
  float* out = integrals + static_cast<std::size_t>(blockIdx.x) * model.columns;
  for (int column = threadIdx.x; column < model.columns; column += threads) {
    out[column] = line_integral(model, in, column, row);
  }
}

__global__ void correct(FilterPiece piece, IntensityModel model, float* integrals) {
  const int line = piece.first_line + static_cast<int>(blockIdx.x);
  const int view = piece.view_of(line / piece.rows.count);
  const std::size_t row = model.detector_row(piece.rows.first + line % piece.rows.count);
  float* values = integrals + static_cast<std::size_t>(blockIdx.x) * model.columns;
  for (int column = threadIdx.x; column < model.columns; column += threads) {
    values[column] =
        corrected(model.corrections, values[column], view, row * model.columns + column);
  }
}

__global__ void apply_response(FilterPiece piece, const float* __restrict__ response) {
  float2* row = complex_row(piece);
#pragma unroll 4
  for (int bin = threadIdx.x; bin < piece.layout.fft_length; bin += threads) {
    row[bin] = {row[bin].x * response[bin], row[bin].y * response[bin]};
  }
}

__global__ void store_cells(FilterPiece piece, FilteredCells filtered) {
  const Line lines[2] = {line_of(piece, 0), line_of(piece, 1)};
  const float2* __restrict__ row = complex_row(piece);
  const int columns = piece.layout.filtered_columns;
  for (int column = static_cast<int>(threadIdx.x) - 1; column < columns; column += threads) {
    const float2 own = column >= 0 ? row[column] : float2{};
    const float2 next = column + 1 < columns ? row[column + 1] : float2{};
    const auto store = [&](const Line& line, float value, float right) {
      if (!line.exists) return;
      filtered.cells[filtered.index(line.view, column, line.row)] = {value, right - value};
    };
    store(lines[0], own.x, next.x);
    store(lines[1], own.y, next.y);
  }
}

__global__ void store_texels(FilterPiece piece, cudaSurfaceObject_t surface) {
  const Line lines[2] = {line_of(piece, 0), line_of(piece, 1)};
  const float2* row = complex_row(piece);
  for (int column = threadIdx.x; column < piece.layout.filtered_columns; column += threads) {
    const float2 value = row[column];
    const int byte = column * static_cast<int>(sizeof(float));
    if (piece.with_hilbert) {
      surf2DLayeredwrite(value, surface, 2 * byte, lines[0].row, lines[0].view);
      continue;
    }
    surf2DLayeredwrite(value.x, surface, byte, lines[0].row, lines[0].view);
    if (lines[1].exists) surf2DLayeredwrite(value.y, surface, byte, lines[1].row, lines[1].view);
  }
}

template <typename Texel>
__global__ void clear_texels(cudaSurfaceObject_t surface, int columns) {
  for (int column = threadIdx.x; column < columns; column += threads) {
    surf2DLayeredwrite(Texel{}, surface, column * static_cast<int>(sizeof(Texel)), blockIdx.x,
                       blockIdx.y);
  }
}

unsigned blocks(const FilterPiece& piece) {
  return blocks_for(piece.lines, piece.with_hilbert ? 1 : 2);
}

}  // namespace

void launch_preprocess(const FilterPiece& piece, const Preprocessing& preprocessing,
                       const void* stored, PixelType type, cudaStream_t stream) {
  if (type == PixelType::u16) {
    preprocess<<<blocks(piece), threads, 0, stream>>>(piece, preprocessing,
                                                      static_cast<const std::uint16_t*>(stored));
  } else {
    preprocess<<<blocks(piece), threads, 0, stream>>>(piece, preprocessing,
                                                      static_cast<const float*>(stored));
  }
  check_launch("preprocessing");
}

void launch_line_integrals(const FilterPiece& piece, const IntensityModel& model,
                           const void* stored, PixelType type, float* integrals,
                           cudaStream_t stream) {
  if (type == PixelType::u16) {
    line_integrals<<<piece.lines, threads, 0, stream>>>(
        piece, model, static_cast<const std::uint16_t*>(stored), integrals);
  } else {
    line_integrals<<<piece.lines, threads, 0, stream>>>(
        piece, model, static_cast<const float*>(stored), integrals);
  }
  check_launch("taking line integrals");
}

void launch_corrections(const FilterPiece& piece, const IntensityModel& model, float* integrals,
                        cudaStream_t stream) {
  correct<<<piece.lines, threads, 0, stream>>>(piece, model, integrals);
  check_launch("correcting line integrals");
}

void launch_apply_response(const FilterPiece& piece, const float* response, cudaStream_t stream) {
  apply_response<<<blocks(piece), threads, 0, stream>>>(piece, response);
  check_launch("filtering detector rows");
}

void launch_store(const FilterPiece& piece, const FilteredCells& cells, cudaStream_t stream) {
  store_cells<<<blocks(piece), threads, 0, stream>>>(piece, cells);
  check_launch("storing filtered rows");
}

void launch_store(const FilterPiece& piece, cudaSurfaceObject_t surface, cudaStream_t stream) {
  store_texels<<<blocks(piece), threads, 0, stream>>>(piece, surface);
  check_launch("storing filtered rows");
}

void launch_clear(cudaSurfaceObject_t surface, int columns, int rows, int layers, int channels,
                  cudaStream_t stream) {
  const auto clear = channels == 2 ? clear_texels<float2> : clear_texels<float>;
  clear<<<dim3(rows, layers), threads, 0, stream>>>(surface, columns);
  check_launch("clearing a texture");
}

void load_filter_kernels() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, apply_response), "loading kernels");
}

}  // namespace feldspar
