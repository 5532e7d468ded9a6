#pragma once

#include <string>
#include <vector>

namespace feldspar {

enum class Severity { info, warning };

/// Something that was detected, assumed or repaired, in words for the user.
struct Note {
  Severity severity = Severity::info;
  std::string id;  ///< Stable, such as "short-scan".
  std::string message;

  bool operator==(const Note&) const = default;
};

using Notes = std::vector<Note>;

}  // namespace feldspar
