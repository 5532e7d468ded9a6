#pragma once

#include "recon/check/outline.h"

namespace feldspar {

/// Of flat and dark fields, or an open-beam level, that do not fit the views or each other.
std::optional<Note> reference_warning(const Job& job, const Survey& survey, const Outline& outline);

}  // namespace feldspar
