#include "render/isosurface.h"

#include <fmt/format.h>
#include <vtkCellArray.h>
#include <vtkFlyingEdges3D.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPolyData.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "recon/io/writers/outputs.h"

namespace feldspar {
namespace {

constexpr std::int64_t chunk_voxels = 4'000'000;
constexpr std::int64_t most_triangles = 200'000'000;
constexpr std::int64_t header_bytes = 80, count_bytes = 4, triangle_bytes = 50;
static_assert(std::endian::native == std::endian::little, "STL is little-endian");

/// Positive inside the object. Past the box it mirrors the nearest voxel, which closes the surface
/// on that voxel's outer face.
float height_at(const Voxels& voxels, float level, const Index3& index) {
  const Box& box = voxels.readable;
  Index3 held{};
  for (int axis = 0; axis < 3; ++axis) {
    held[axis] = std::clamp(index[axis], box.first[axis], box.first[axis] + box.size[axis] - 1);
  }
  const float height = voxels.at(held[0], held[1], held[2]) - level;
  if (!std::isfinite(height)) return -std::max(std::abs(level), 1e-6F);
  if (height == 0) return -std::numeric_limits<float>::min();
  return held == index ? height : -std::abs(height);
}

/// In indices from the chunk's first voxel.
vtkSmartPointer<vtkPolyData> contour(const Voxels& voxels, float level, const Box& chunk) {
  vtkNew<vtkImageData> image;
  image->SetDimensions(chunk.size[0], chunk.size[1], chunk.size[2]);
  image->AllocateScalars(VTK_FLOAT, 1);
  auto* heights = static_cast<float*>(image->GetScalarPointer());
  const auto& [i0, j0, k0] = chunk.first;
  for (std::int64_t k = 0; k < chunk.size[2]; ++k) {
    for (std::int64_t j = 0; j < chunk.size[1]; ++j) {
      for (std::int64_t i = 0; i < chunk.size[0]; ++i) {
        *heights++ = height_at(voxels, level, {i0 + i, j0 + j, k0 + k});
      }
    }
  }
  vtkNew<vtkFlyingEdges3D> edges;
  edges->SetInputData(image);
  edges->SetValue(0, 0);
  edges->ComputeNormalsOff();
  edges->ComputeScalarsOff();
  edges->Update();
  return edges->GetOutput();
}

void append(std::string& bytes, Vec3 vector) {
  const std::array<float, 3> parts{static_cast<float>(vector.x), static_cast<float>(vector.y),
                                   static_cast<float>(vector.z)};
  bytes.append(reinterpret_cast<const char*>(parts.data()), sizeof parts);
}

std::string stl_records(vtkPolyData& mesh, const Grid& grid, const Index3& first) {
  const bool left_handed = is_left_handed(grid);
  std::string bytes;
  for (vtkIdType triangle = 0; triangle < mesh.GetNumberOfPolys(); ++triangle) {
    std::array<Vec3, 3> corners;
    for (int corner = 0; corner < 3; ++corner) {
      const double* index = mesh.GetPoint(mesh.GetPolys()->GetCellPointAtId(triangle, corner));
      corners[corner] =
          grid.position(first[0] + index[0], first[1] + index[1], first[2] + index[2]);
    }
    if (left_handed) std::swap(corners[1], corners[2]);
    const Vec3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    append(bytes, length(normal) > 0 ? normalised(normal) : normal);
    for (const Vec3 corner : corners) append(bytes, corner);
    bytes.append(2, '\0');
  }
  return bytes;
}

std::int64_t write_triangles(const Voxels& voxels, double level, const File& file,
                             const std::stop_token& stop) {
  const auto& [first, size] = voxels.readable;
  Box chunk{{first[0] - 1, first[1] - 1, first[2] - 1}, {size[0] + 2, size[1] + 2, 0}};
  const std::int64_t layers = chunk_voxels / (chunk.size[0] * chunk.size[1]) + 1;
  const std::int64_t last = first[2] + size[2];
  std::int64_t triangles = 0;
  // Chunks share their end slices, so their edges meet exactly.
  for (; chunk.first[2] < last; chunk.first[2] += layers) {
    throw_if_stopped(stop);
    chunk.size[2] = std::min(layers, last - chunk.first[2]) + 1;
    const auto mesh = contour(voxels, static_cast<float>(level), chunk);
    if (triangles + mesh->GetNumberOfPolys() > most_triangles) {
      throw input_error(fmt::format("The surface at {:.4g} has over {} million triangles.", level,
                                    most_triangles / 1'000'000),
                        "Choose a value clear of the noise, or a smaller clipping box.");
    }
    file.write_at(header_bytes + count_bytes + triangles * triangle_bytes,
                  stl_records(*mesh, voxels.grid, chunk.first));
    triangles += mesh->GetNumberOfPolys();
  }
  return triangles;
}

std::int64_t write_stl(const Voxels& voxels, double level, const File& file,
                       const std::stop_token& stop) {
  file.resize(header_bytes + count_bytes);
  const std::int64_t triangles =
      voxels.readable.voxels() > 0 ? write_triangles(voxels, level, file, stop) : 0;
  if (triangles == 0) {
    throw input_error(fmt::format("No voxel lies above {:.4g}, so there is no surface.", level),
                      "Choose a lower value, or a larger clipping box.");
  }
  file.write_at(0, fmt::format("{:<80}", fmt::format("Feldspar isosurface at {:.6g}; mm", level)));
  const auto count = static_cast<std::uint32_t>(triangles);
  file.write_at(header_bytes, std::as_bytes(std::span(&count, 1)));
  return triangles;
}

}  // namespace

std::int64_t write_isosurface(const Voxels& voxels, double level, const std::filesystem::path& path,
                              const std::stop_token& stop) {
  std::int64_t triangles = 0;
  write_whole(path, [&](const fs::path& partial) {
    triangles = write_stl(voxels, level, File::open_for_writing(partial), stop);
  });
  return triangles;
}

}  // namespace feldspar
