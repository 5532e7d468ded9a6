#pragma once

#include <stop_token>

#include "recon/preprocess/mean_view.h"
#include "recon/preprocess/memo.h"
#include "recon/preprocess/steps/view_levels.h"

namespace feldspar {

/// Whether any correction or reduction is on.
bool has_corrections(const Job& job);

/// Works out the corrections of one scan, and remembers what it had to read for them.
class Corrector {
 public:
  /// Gives the job its tables, its corrected source and a note of what is corrected.
  void correct(Job& job, const Survey& survey, const std::stop_token& stop);

 private:
  /// Each step sees the job as the steps before have left it. `key` holds the options behind that.
  struct Pass {
    Job& job;
    const Survey& survey;
    const std::stop_token& stop;
    CorrectionTables& tables;
    Options key;
    std::shared_ptr<const ProjectionSource> unrepaired;

    Intensity intensity() const { return {job, survey}; }
  };

  const MeanView& mean(const Pass& pass);
  void repair_bad_pixels(Pass& pass);
  void blend_flats(Pass& pass);
  void level_views(Pass& pass);
  const std::vector<float>& find_rings(const Pass& pass);
  void denoise(Pass& pass);

  Memo<MeanView> mean_;
  Memo<std::vector<PixelRepair>> repairs_;
  Memo<std::vector<float>> flat_change_;
  Memo<ViewLevels> levels_;
  Memo<std::vector<float>> rings_;
  Memo<float> noise_;
};

}  // namespace feldspar
