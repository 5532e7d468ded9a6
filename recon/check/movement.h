#pragma once

#include <optional>

#include "recon/preprocess/survey.h"

namespace feldspar {

/// How far the shadow at the end of a full turn lies from where it began, in columns and rows,
/// beyond what the turn between those two views explains. Empty if the scan does not come round.
std::optional<std::array<double, 2>> movement_px(const Job& job, const Survey& survey);

/// A warning of movement, or word that it could not be checked; empty if all is well.
std::optional<Note> movement_note(const Job& job, const Survey& survey);

}  // namespace feldspar
