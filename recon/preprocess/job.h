#pragma once

#include <memory>

#include "recon/geometry/axis.h"
#include "recon/geometry/grid.h"
#include "recon/scan/scan.h"
#include "recon/trajectories/coverage.h"

namespace feldspar {

struct CorrectionTables;

/// A scan and options made definite and checked: all that a reconstruction works from.
struct Job {
  Options options;
  ScanFacts facts;
  /// With the images below: cropped, binned, and turned if the rotation axis lay along the rows.
  /// `facts` describe the images as stored.
  Geometry geometry;
  std::shared_ptr<const ProjectionSource> projections;
  std::shared_ptr<const ProjectionSource> flats;
  std::shared_ptr<const ProjectionSource> darks;
  std::shared_ptr<const ProjectionSource> late_flats;
  /// `projections` with the views that are left out, and before any later step.
  std::shared_ptr<const ProjectionSource> all_views;
  /// If pixels are binned: the same job's images and geometry without that. Its other parts are not
  /// yet complete.
  std::shared_ptr<const Job> unbinned;
  /// The scan's own number of each view that is used.
  std::vector<int> kept_views;
  /// From Reconstructor::prepare(); null if nothing is corrected.
  std::shared_ptr<const CorrectionTables> corrections;
  /// How many whole images the steps keep of what they have measured.
  int measured_images = 0;
  Coverage coverage;
  /// How far from the axis the object may reach, where it leaves the detector; else 0.
  double object_radius_mm = 0;
  /// From the scanner frame to that of `geometry` and `coverage`.
  AxisPlace axis;
  Frame frame = Frame::axis_z;
  Grid grid;  ///< In `frame`.
  Notes notes;
};

/// Reads no pixels, so it estimates nothing: see Reconstructor::prepare(). Throws an input error
/// for what is missing or impossible.
Job make_job(const Scan& scan, const Options& options);

/// A point of the geometry's frame, in that of the output grid.
Vec3 in_grid_frame(const Job& job, Vec3 point);

/// The grid as kernels see it: in the geometry's frame, with the third index along the rotation
/// axis.
Grid kernel_grid(const Job& job);

/// Where a box of the kernel grid lies in the output grid. One slice needs no reordering.
Box output_box(const Job& job, Box box);

}  // namespace feldspar
