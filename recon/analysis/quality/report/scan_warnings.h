#pragma once

#include <stop_token>

#include "recon/preprocess/survey.h"

namespace feldspar {

/// The job's own warnings, and by a report's stricter standard those of photon starvation, too few
/// views, and movement between the first and the last. `job` comes from surveyed_job().
Notes scan_warnings(const Job& job, const Survey& survey, const std::stop_token& stop = {});

}  // namespace feldspar
