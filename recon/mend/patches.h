#pragma once

#include "recon/mend/bench.h"

namespace feldspar {

// Corrections that are worked out on a small scan, and added to the line integrals at full size.

struct Patch {
  /// One for each view, or one for all; none if there is nothing to add.
  std::shared_ptr<const Views> views;
  BlockSize block{1, 1};
};

void apply_patch(Job& job, const Survey& survey, const char* step, const Patch& patch);

/// The level above which a voxel is metal; 0 if there is none.
double find_metal(const SmallScan& scan);
/// Normalised metal artefact reduction with frequency split (Meyer et al., Med. Phys. 37, 2010, and
/// 39, 2012).
Patch metal_patch(const SmallScan& scan, double level);

/// What stays the same around the axis in the slices of a circle, and is no edge of the object.
Patch ring_patch(const SmallScan& scan);

struct TwoMaterials {
  std::vector<double> polynomial, dense_hardening;
  double gain = 1;  ///< By which both materials' values rise.
};
/// Empty unless the scan, which has no polynomial yet, shows two materials that this makes more
/// even (after Kyriakou et al., Med. Phys. 37, 2010).
std::optional<TwoMaterials> fit_two_materials(const SmallScan& scan);
Patch dense_patch(const SmallScan& scan, const std::vector<double>& dense_hardening);

}  // namespace feldspar
