#pragma once

#include "recon/diagnostics/benchmarks/benchmark.h"

namespace feldspar {

/// Times whole `feldspar reconstruct` processes, in a scratch folder that it makes in `folder`.
BenchmarkResult benchmark_files(const BenchmarkCase& subject, Options options, bool flush, int runs,
                                const std::string& folder, const std::stop_token& stop);

}  // namespace feldspar
