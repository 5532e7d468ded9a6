#include "recon/base/version.h"

namespace feldspar {

std::string_view program_version() { return FELDSPAR_VERSION; }

}  // namespace feldspar
