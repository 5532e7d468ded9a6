#pragma once

#include <stop_token>

#include "recon/preprocess/survey.h"

namespace feldspar {

/// Looks at a dozen views for truncation, saturation, photon starvation, too few views, and
/// movement between the first and the last. `job` has its estimates: see with_estimates().
Notes scan_warnings(const Job& job, const Survey& survey, const std::stop_token& stop = {});

}  // namespace feldspar
