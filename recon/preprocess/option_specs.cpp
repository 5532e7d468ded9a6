#include "recon/preprocess/option_specs.h"

#include "recon/base/size_limits.h"
#include "recon/options/option_binding.h"

namespace feldspar {

using option_binding::option;

std::vector<OptionSpec> reduction_options() {
  return {
      option(&Options::crop_px,
             {.name = "crop",
              .label = "Crop",
              .unit = "px",
              .help = "Pixels to drop at the left, right, top and bottom of the stored images. "
                      "Pitch, axis offset and central row still refer to the whole images.",
              .minimum = 0,
              .maximum = max_detector_side}),
      option(&Options::binning,
             {.name = "bin",
              .label = "Binning",
              .unit = "px",
              .help = "Averages blocks of pixels: one number, or width and height. Pitch, axis "
                      "offset and central row still refer to the stored pixels.",
              .minimum = 1,
              .maximum = 64}),
      option(&Options::skipped_views,
             {.name = "skip-views",
              .label = "Leave out views",
              .help = "View numbers from 0, and ranges with both ends, such as 0,17,100-120.",
              .per_scan = true}),
      option(&Options::view_step, {.name = "view-step",
                                   .label = "View step",
                                   .help = "2 uses every second view, and so on.",
                                   .minimum = 1,
                                   .maximum = 1000}),
  };
}

std::vector<OptionSpec> correction_options() {
  return {
      option(&Options::bad_pixels,
             {.name = "bad-pixels",
              .label = "Bad pixels",
              .help = "Finds dead, hot and stuck pixels and lines, and fills them from their "
                      "neighbours."}),
      option(&Options::zinger_percent,
             {.name = "zingers",
              .label = "Zingers",
              .unit = "%",
              .help = "Replaces specks that are this much brighter than their surroundings in one "
                      "view. 20 suits most scans; 0 is off.",
              .minimum = 0,
              .maximum = 200}),
      option(&Options::drift, {.name = "drift",
                               .label = "Intensity drift",
                               .help = "Levels each view by the air beside the object."}),
      option(&Options::ring_width_px,
             {.name = "rings",
              .label = "Rings",
              .unit = "px",
              .help = "Removes rings up to this wide. 3 suits most scans; 0 is off.",
              .minimum = 0,
              .maximum = 20}),
      option(&Options::extend_rows,
             {.name = "extend-rows",
              .label = "Object wider than detector",
              .help = "Continues each row to where a round object would end, which removes the "
                      "bright rim. Unlike pad, it finds the length by itself."}),
      option(&Options::denoise,
             {.name = "denoise",
              .label = "Denoise",
              .help = "Smooths the projections but not their edges. 1 is mild, 3 strong; 0 is off.",
              .minimum = 0,
              .maximum = 5}),
      option(&Options::scatter_percent,
             {.name = "scatter",
              .label = "Scatter",
              .unit = "%",
              .help = "Share of the mean signal behind the object that is taken for an even haze "
                      "of scatter and subtracted; 0 is off.",
              .minimum = 0,
              .maximum = 80}),
      option(&Options::polynomial,
             {.name = "polynomial",
              .label = "Polynomial",
              .help = "Coefficients c0,c1,c2,… from a calibration: a line integral p becomes "
                      "c0 + c1·p + c2·p² + …",
              .minimum = -1e6,
              .maximum = 1e6}),
      option(&Options::beam_hardening,
             {.name = "beam-hardening",
              .label = "Beam hardening",
              .help = "Flattens cupping: a line integral p becomes p + b·p² for this b. auto "
                      "instead fits the polynomial, for an object of one material.",
              .minimum = 0,
              .maximum = 1}),
  };
}

}  // namespace feldspar
