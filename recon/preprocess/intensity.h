#pragma once

#include <vector>

#include "recon/preprocess/pixel_math.h"
#include "recon/preprocess/survey.h"
#include "recon/preprocess/tables.h"

namespace feldspar {

/// Owns the maps that an IntensityModel points to.
class Intensity {
 public:
  Intensity(const Job& job, const Survey& survey);

  /// Points into this object.
  IntensityModel model() const;
  const std::vector<float>& dark() const { return dark_; }
  const std::vector<float>& gain() const { return gain_; }
  const CorrectionTables& corrections() const { return *corrections_; }

  /// The corrected line integrals of some stored rows of a view.
  Image line_integrals(Image image, int view, int first_row = 0) const;

 private:
  std::shared_ptr<const CorrectionTables> corrections_;
  IntensityModel model_;
  std::vector<float> dark_;
  std::vector<float> gain_;
};

}  // namespace feldspar
