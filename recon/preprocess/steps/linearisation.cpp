#include "recon/preprocess/steps/linearisation.h"

#include "recon/options/option_binding.h"
#include "recon/preprocess/projection_step.h"

namespace feldspar {
namespace {

void linearise(StepInput& input) {
  const auto& options = input.job.options.of<Linearisation>();
  input.tables.polynomial.assign(options.polynomial.begin(), options.polynomial.end());
  input.tables.hardening = static_cast<float>(options.beam_hardening.value.value_or(0));
}

}  // namespace

ProjectionStep linearisation_step() {
  return {
      .phase = ProjectionStep::Phase::pixel,
      .options = in_group(
          "corrections",
          {option(&Linearisation::polynomial, "polynomial", "Polynomial",
                  "Coefficients c0,c1,c2,… from a calibration: a line integral p "
                  "becomes c0 + c1·p + c2·p² + …",
                  {.minimum = -1e6, .maximum = 1e6}),
           option(
               &Linearisation::vendor_polynomial, "vendor-polynomial", "Scanner's own polynomial",
               "Applies the beam-hardening polynomial in a Nikon file, unless another is given."),
           option(&Linearisation::beam_hardening, "beam-hardening", "Beam hardening",
                  "Corrects cupping from beam hardening. With a number b, each line integral p "
                  "becomes p + b·p². auto fits a correction for one material or two.",
                  {.minimum = 0, .maximum = 1})}),
      .apply = linearise};
}

}  // namespace feldspar
