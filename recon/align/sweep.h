#pragma once

#include <vector>

#include "recon/align/trial_slices.h"
#include "recon/catalogue/option_table.h"

namespace feldspar {

struct SweepStep {
  double value = 0;
  std::shared_ptr<const Volume> slice;
  /// How few and steep the slice's edges are, as a share of the sweep's best.
  double sharpness = 0;
};

struct SweepRequest {
  const OptionSpec* option = nullptr;
  std::vector<double> values;
  double height = 0.5;  ///< Of the slice, from 0 at the bottom of the job's grid to 1.
};

/// The numeric options that change what a slice shows.
std::vector<const OptionSpec*> sweepable_options();

/// A step that makes a visible difference around `value`.
double usual_sweep_step(const OptionSpec& option, double value);

/// `count` values around `middle`, moved or closed up as a whole to stay in the option's range.
std::vector<double> sweep_values(const OptionSpec& option, double middle, double step, int count);

/// The same slice of a prepared job for each value, by FDK.
std::vector<SweepStep> sweep(const Job& job, const SweepRequest& request,
                             const SliceMaker& make_slice);

}  // namespace feldspar
