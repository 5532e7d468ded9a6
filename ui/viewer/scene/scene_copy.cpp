#include "ui/viewer/scene/scene_copy.h"

#include "recon/base/os/system.h"
#include "ui/viewer/scene/opengl_probe.h"

namespace feldspar {

std::shared_ptr<const ReducedVolume> scene_copy(const ViewData& data, const Histogram& histogram,
                                                int coarser, const std::stop_token& stop) {
  const Voxels voxels = voxels_of(*data.volume.resident());
  TextureRoom room = opengl_support().room;
  room.bytes = std::min(room.bytes, available_host_bytes() / 3);
  auto copy = std::make_shared<ReducedVolume>(
      reduced(voxels, histogram, coarser * reduction_factor(voxels.grid.size, room), stop));
  copy->factor *= qRound(voxels.grid.spacing.x / data.grid().spacing.x);
  return copy;
}

}  // namespace feldspar
