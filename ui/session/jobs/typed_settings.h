#pragma once

#include "ui/session/jobs/input.h"

// What was typed for a scan is kept in the user's own folder, since the scan's may be read-only or
// shared. It is a convenience, so nothing here fails.
namespace feldspar {

/// Forgets them if they are those that the scan came with.
void remember_settings(const Recipe& recipe, const Options& own);

/// The scan with those settings, unless its own recipe is newer or it cannot be opened with them.
std::optional<OpenedScan> open_as_remembered(const std::filesystem::path& scan);

}  // namespace feldspar
