#pragma once

#include "recon/preprocess/survey.h"

namespace feldspar {

/// The row that the central ray of an aligned circle meets, if the views clearly show another than
/// the job's.
std::optional<double> find_central_row(const Job& job, const Survey& survey,
                                       const std::stop_token& stop);

}  // namespace feldspar
