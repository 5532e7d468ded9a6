#pragma once

#include "recon/analysis/features/envelope.h"
#include "recon/analysis/features/features.h"

namespace feldspar {

struct FeatureSearch {
  Connectivity connectivity = Connectivity::corners;
  ValueRange diameters_mm{0, HUGE_VAL};
};

FeatureSet find_pores(const Segmentation& segmentation, const FeatureSearch& search,
                      const Work& work);
/// The largest of the first few pores that is large enough to show air, and does not.
const Feature* grey_pore(const Segmentation& segmentation, const FeatureSet& pores);
/// What is at least a third denser than the material around it.
FeatureSet find_inclusions(const Segmentation& segmentation, const FeatureSearch& search,
                           const Work& work);
/// The material's connected pieces, which `split` parts at their necks.
FeatureSet find_particles(const Segmentation& segmentation, const FeatureSearch& search, bool split,
                          const Work& work);
/// The same where each whole number in the crop is one particle, which keeps that number.
FeatureSet labelled_particles(const Segmentation& segmentation, const FeatureSearch& search,
                              const Work& work);

/// `outer` is the surface of the material without its closed voids.
void add_depths(FeatureSet& features, const Surfels& outer, const Work& work);

struct Porosity {
  /// Closed pores as a share of themselves and the material.
  double closed = 0;
  /// As shares of material, closed and open pores together.
  double open = 0, total = 0;
  /// The total in each slice across an axis, by its place along that axis in mm.
  Curve profile;
  int profile_axis = 2;
};

Porosity porosity_of(const Segmentation& segmentation, double material_mm3, const FeatureSet& pores,
                     const Envelope& envelope, int axis, const Work& work);

}  // namespace feldspar
