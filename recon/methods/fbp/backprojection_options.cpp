#include "recon/methods/fbp/backprojection_options.h"

#include "recon/options/option_binding.h"

namespace feldspar {

OptionSpecs backprojection_options() {
  return in_group(
      "filter",
      {option(&BackprojectionOptions::sampling, "sampling", "Sampling",
              "footprint averages the pixels that a voxel covers, which lowers the noise of voxels "
              "coarser than the pixels. point takes the value at the voxel's centre.",
              {.choices = {"point", "footprint"}}),
       option(&BackprojectionOptions::precision, "precision", "Precision",
              "fast backprojects in half precision, which needs a GPU and voxels about the size of "
              "a pixel. Values then differ from exact by a few tenths of a percent of water's "
              "attenuation.",
              {.choices = {"exact", "fast"}})});
}

}  // namespace feldspar
