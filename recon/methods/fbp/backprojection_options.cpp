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
              "fast backprojects in half precision on a GPU, at voxels of about one pixel. Values "
              "differ by a few thousandths of water's.",
              {.choices = {"exact", "fast"}})});
}

}  // namespace feldspar
