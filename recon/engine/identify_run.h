#pragma once

#include "recon/preprocess/survey.h"
#include "recon/volume/run_identity.h"

namespace feldspar {

/// Files count by their names, sizes and times of change; reading them all would take too long.
RunIdentity identify_run(const Scan& scan, const Job& job, const Survey& survey);

}  // namespace feldspar
