#pragma once

#include <span>

#include "recon/batch/summary.h"

namespace feldspar {

std::string summary_csv(std::span<const BatchEntry> entries);
/// One file, with its pictures.
std::string summary_html(std::span<const BatchEntry> entries);

}  // namespace feldspar
