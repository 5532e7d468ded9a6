#include "recon/volume/volume_sink.h"

#include <algorithm>

#include "recon/base/os/system.h"

namespace feldspar {

void MemorySink::begin(const Grid& grid) {
  volume_ = std::make_shared<Volume>(grid);
  constexpr std::size_t step = 4 << 20;
  const std::size_t steps = volume_->voxels().size_bytes() / step;
  if (steps < 16) return;
  // Nothing overlaps the last slab's page faults unless they are taken beforehand.
  populating_ = std::jthread([volume = volume_, steps](const std::stop_token& stop) {
    std::byte* bytes = std::as_writable_bytes(volume->voxels()).data();
    for (std::size_t left = steps; left > 0 && !stop.stop_requested(); --left) {
      populate_pages(bytes + (left - 1) * step, step);
    }
  });
}

void MemorySink::write(const Box& box, std::span<const float> values) {
  // Whole rows follow each other in memory, and one long copy is the quicker.
  const std::int64_t rows_at_once = box.size[0] == volume_->grid().size[0] ? box.size[1] : 1;
  const std::int64_t run = rows_at_once * box.size[0];
  const float* from = values.data();
  for (std::int64_t k = 0; k < box.size[2]; ++k) {
    for (std::int64_t j = 0; j < box.size[1]; j += rows_at_once, from += run) {
      const std::int64_t to = volume_->offset(box.first[0], box.first[1] + j, box.first[2] + k);
      std::copy_n(from, run, &volume_->voxels()[to]);
    }
  }
}

}  // namespace feldspar
