#include "recon/diagnostics/report/run_report.h"

#include <fmt/chrono.h>

namespace feldspar {

std::string utc_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

}  // namespace feldspar
