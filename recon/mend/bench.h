#pragma once

#include "recon/methods/iterative/runs.h"
#include "recon/preprocess/steps/mending.h"
#include "recon/scan/smoothing.h"

namespace feldspar {

/// This library lies below the Reconstructor, so its callers lend it one.
struct Bench {
  std::function<Job(const Scan&, const Options&)> prepare;
  std::function<std::shared_ptr<Volume>(const Scan&, const Options&)> reconstruct;
  std::function<void(const Volume&, const Scan&, const Options&, const ProjectionRequest&)> project;
  std::stop_token stop;
};

/// An image for each view.
using Views = std::vector<Image>;

struct Smallness {
  int most_columns = 0;
  int most_views = std::numeric_limits<int>::max();
  std::int64_t most_pixels = 0;  ///< Of all views together, and of the volume.
};

/// A binned copy of a job's finished line integrals, in memory, for trial reconstructions.
class SmallScan {
 public:
  /// `corrected` is `job` after its steps.
  SmallScan(const Job& job, const Job& corrected, const Survey& survey, Smallness smallness,
            Bench bench);

  const Views& views() const { return *views_; }
  const Geometry& geometry() const { return *scan_.geometry; }
  BlockSize block() const { return block_; }
  const Coverage& coverage() const { return coverage_; }
  /// It reaches past the field's ends, as far as rays do.
  const Grid& grid() const { return grid_; }
  /// With the job's motion, unless a trial changes it.
  Options& options() { return options_; }

  /// Past the field's ends, the last slices go on.
  Volume whole_volume(const Views& views) const;
  /// Whether the object reaches past the sides of the images.
  bool truncated() const { return wider_radius_mm_ > 0; }
  /// With what lies around the field, as far as some of the views show it.
  Volume wider_volume(const Views& views) const;
  Image slice(const Views& views, std::int64_t k) const;
  Views projected(const Volume& volume) const;
  /// The same copy, binned again.
  SmallScan halved() const;

 private:
  void take(Geometry geometry, BlockSize block);
  Scan scan_of(const Views& views) const;

  Bench bench_;
  std::shared_ptr<const Views> views_;
  BlockSize block_{1, 1};
  Scan scan_;
  Options options_;
  Coverage coverage_;
  Grid grid_;
  double wider_radius_mm_ = 0;
};

/// Whether FDK gives true values on this path, which the corrections here depend on.
inline bool has_true_values(const Job& job) {
  return job.coverage.path == Path::circle || job.coverage.relay;
}

/// The value of the material that most of an object is made of; 0 if there is no object.
float main_value(std::span<const float> voxels);

/// How much that material's values vary over the slice, noise and edges aside, as a share of its
/// value. Empty if there is too little of it.
std::optional<double> unevenness(const Image& slice);

Image slice_of(const Volume& volume, std::int64_t k);

/// `change` gets each voxel's value and position, and gives the new value.
Volume mapped(const Volume& volume, const std::function<float(float, Vec3)>& change);

/// The same for the pixels of two sets of views.
Views combined(const Views& first, const Views& second,
               const std::function<float(float, float)>& combine);

/// A Gaussian in all three directions.
Volume blurred(const Volume& volume, double sigma_voxels);

}  // namespace feldspar
