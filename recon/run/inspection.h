#pragma once

#include "recon/scan/scan.h"

namespace feldspar {

// What a scan's files state, and what is assumed or missing.

std::string inspection_json(const Scan& scan, const Options& options);
std::string inspection_text(const Scan& scan, const Options& options);

}  // namespace feldspar
