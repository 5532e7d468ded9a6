#pragma once

#include "recon/analysis/quality/report/qa_report.h"

namespace feldspar {

/// What the voxel size must be multiplied by. Throws if that is beyond any honest error of scale.
double calibration_factor(const Measurement& measured, double true_length_mm);

/// A copy with every length multiplied by `factor`, measurements included. Where there is a recipe,
/// values are divided by it, as attenuation is per mm, and the recipe's geometry is corrected so
/// that it makes the copy.
QaSubject calibrated(const QaSubject& subject, double factor, const std::stop_token& stop = {});

}  // namespace feldspar
