#pragma once

#include "recon/align/alignment.h"

namespace feldspar {

/// The flags that turn `before` into `after`.
std::vector<std::string> changed_flags(const Options& before, const Options& after);

/// `given` are the options that it was estimated with.
std::string alignment_json(const Alignment& alignment, const Options& given);

}  // namespace feldspar
