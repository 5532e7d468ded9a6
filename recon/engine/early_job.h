#pragma once

#include "recon/engine/pixel_census.h"

namespace feldspar {

/// What can be reconstructed of a scan whose first views alone have come: by FDK, without the
/// steps that need all views, and with what is `auto` left at its default.
class EarlyJob {
 public:
  EarlyJob(Scan scan, const Options& options, const std::stop_token& stop);

  const Job& job() const { return job_; }
  const Survey& survey() const { return survey_; }
  PixelCounts pixel_counts() const { return census_->counts(survey_); }
  /// The labels of the settings that must wait for the last view.
  const std::vector<std::string>& waiting() const { return waiting_; }

  /// With voxels twice the size.
  void coarsen();
  /// Whether its volume is that of the job of the whole scan, given the same views.
  bool stands_for(const Job& job, const Survey& survey) const;

 private:
  Job job_;
  Survey survey_;
  std::shared_ptr<PixelCensus> census_;
  std::vector<std::string> waiting_;
};

}  // namespace feldspar
