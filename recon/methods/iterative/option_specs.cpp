#include "recon/methods/iterative/option_specs.h"

#include "recon/methods/iterative/operators.h"
#include "recon/options/option_binding.h"

namespace feldspar {

std::vector<OptionSpec> method_options() {
  using option_binding::option;
  return {
      option(&Options::method, {.name = "method",
                                .label = "Method",
                                .help = "fdk is by far the quickest. sart and cgls do better with "
                                        "few views or a limited arc.",
                                .choices = {"fdk", "sart", "cgls"}}),
      option(&Options::iterations, {.name = "iterations",
                                    .label = "Iterations",
                                    .help = "Passes over all views, for sart and cgls.",
                                    .minimum = 1,
                                    .maximum = 10'000}),
      option(&Options::start, {.name = "start",
                               .label = "Start from",
                               .help = "What sart and cgls start from.",
                               .choices = {"zero", "fdk"}}),
      option(&Options::subset_views,
             {.name = "subset-views",
              .label = "Views per update",
              .help = "For sart. Default: a sixtieth of the views, from 1 to 16.",
              .minimum = 1,
              .maximum = most_views_at_once}),
      option(
          &Options::relaxation,
          {.name = "relaxation",
           .label = "Relaxation",
           .help = "The share of each correction that sart applies. Higher is quicker and noisier.",
           .minimum = 0.001,
           .maximum = 1.9}),
      option(&Options::non_negative, {.name = "non-negative",
                                      .label = "No negative values",
                                      .help = "Keeps sart's voxels at zero or above."}),
      option(&Options::total_variation,
             {.name = "tv",
              .label = "Total variation",
              .help = "Smooths sart's volume and keeps its edges. 0 is off; try 0.1.",
              .minimum = 0,
              .maximum = 1}),
  };
}

}  // namespace feldspar
