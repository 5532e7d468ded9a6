#include "recon/io/volumes/volume_source.h"

#include <fmt/format.h>

#include <algorithm>

#include "recon/base/error.h"
#include "recon/base/os/system.h"
#include "recon/base/parallel.h"
#include "recon/base/text.h"
#include "recon/io/volumes/volume_file.h"

namespace feldspar {
namespace {

Grid scaled_grid(Grid grid, double factor) {
  grid.spacing = factor * grid.spacing;
  grid.origin = factor * grid.origin;
  return grid;
}

}  // namespace

VolumeSource::VolumeSource(const VolumeFile& file, std::int64_t memory_bytes,
                           std::shared_ptr<const Volume> reduced)
    : resident_(std::move(reduced)),
      file_(std::make_shared<VolumeFile>(file)),
      unit_(file.unit()),
      memory_bytes_(memory_bytes) {}

const Grid& VolumeSource::grid() const {
  static const Grid none;
  return file_ ? file_->grid() : resident_ ? resident_->grid() : none;
}

Image VolumeSource::sample(const Plane& plane, Interpolation interpolation) const {
  if (file_) return sample_plane(*file_, plane, {.interpolation = interpolation});
  return sample_plane(voxels_of(*resident_), plane, interpolation);
}

void VolumeSource::read(const Box& box, std::span<float> out, const std::stop_token& stop) const {
  throw_if_stopped(stop);
  if (file_) {
    file_->require_unchanged();
    return file_->read(box, out);
  }
  auto next = out.begin();
  for (std::int64_t k = box.first[2]; k < box.first[2] + box.size[2]; ++k) {
    for (std::int64_t j = box.first[1]; j < box.first[1] + box.size[1]; ++j) {
      const float* row = &resident_->voxels()[resident_->offset(box.first[0], j, k)];
      next = std::copy_n(row, box.size[0], next);
    }
  }
}

std::shared_ptr<const Volume> VolumeSource::part(const Bounds& bounds, const std::string& remedy,
                                                 const std::stop_token& stop) const {
  if (!file_) return resident_;
  const Box box = box_around(grid(), bounds);
  const std::int64_t bytes = box.voxels() * sizeof(float);
  const std::int64_t allowed = std::min(memory_bytes_, available_host_bytes());
  if (bytes > allowed) {
    throw machine_error(
        fmt::format("The volume stays on disk, and this needs {} of it in memory, where {} may be "
                    "taken.",
                    bytes_text(bytes), bytes_text(allowed)),
        remedy);
  }
  auto volume = std::make_shared<Volume>(grid_of(grid(), box));
  const std::int64_t slice_voxels = box.size[0] * box.size[1];
  parallel_for(box.size[2], [&](std::int64_t k) {
    read({{box.first[0], box.first[1], box.first[2] + k}, {box.size[0], box.size[1], 1}},
         volume->voxels().subspan(k * slice_voxels, slice_voxels), stop);
  });
  return volume;
}

VolumeSource VolumeSource::scaled(double factor, double gain, const std::stop_token& stop) const {
  auto volume = std::make_shared<Volume>(scaled_grid(resident_->grid(), factor));
  const std::int64_t slice = volume->grid().size[0] * volume->grid().size[1];
  parallel_for(volume->grid().size[2], [&](std::int64_t k) {
    throw_if_stopped(stop);
    std::ranges::transform(resident_->voxels().subspan(k * slice, slice),
                           volume->voxels().begin() + k * slice,
                           [gain](float value) { return static_cast<float>(gain * value); });
  });
  if (!file_) return {volume, unit_};
  return {file_->scaled(scaled_grid(grid(), factor), gain), memory_bytes_, volume};
}

}  // namespace feldspar
