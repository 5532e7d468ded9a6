#pragma once

#include <vector>

#include "recon/preprocess/pixel_math.h"
#include "recon/preprocess/survey.h"
#include "recon/preprocess/tables.h"
#include "recon/scan/thread_buffer.h"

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
  void to_line_integrals(std::span<float> rows, int view, int first_row) const;
  /// The same for read_chosen_rows().
  Image read_chosen_rows(const ProjectionSource& source, int view, std::span<const int> rows) const;

 private:
  std::shared_ptr<const CorrectionTables> corrections_;
  IntensityModel model_;
  std::vector<float> dark_;
  std::vector<float> gain_;
};

/// Some rows of a view, read at once and turned into corrected line integrals one at a time, so
/// that each is still in the cache for what is done to it next.
class IntegralRows {
 public:
  IntegralRows(const Intensity& intensity, const ProjectionSource& source, int view, RowRange rows);

  /// `row` is the detector's.
  void get(int row, float* integrals) const;

 private:
  IntensityModel model_;
  StackLayout layout_;
  int view_, first_row_;
  ThreadBuffer stored_;
};

}  // namespace feldspar
