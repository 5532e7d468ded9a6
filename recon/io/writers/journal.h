#pragma once

#include <array>
#include <map>

#include "recon/base/os/file.h"
#include "recon/volume/slice_queue.h"

namespace feldspar {

/// What an output's journal says. The file has a JSON object on each line, and only grows, so a
/// crash can spoil no more than its last line.
struct Journal {
  std::map<std::string, std::string> traits;  ///< As in RunIdentity.
  std::int64_t slices = 0;
  std::int64_t partial_bytes = 0;
  /// As in OutputLayout.
  std::optional<std::array<double, 2>> guessed_range;
  /// Names the run that last took the work up.
  std::string run;
  /// Safely on the disk.
  SliceSet finished;
  /// The length that the file of rows outside the guessed range then had.
  std::int64_t floats_bytes = 0;
  /// Once nothing is left but to rename the work files: stamp_of() the volume's.
  std::optional<std::string> whole;
  /// With `whole`: the volume left the guessed range, and so is in the scratch file.
  bool recoded = false;

  /// The length of the lines that could be read.
  std::int64_t sound_bytes = 0;
};

/// An empty or unreadable file gives an empty journal. Throws for one of a later release.
Journal read_journal(const File& file);

void append_opening(const File& file, const Journal& journal);
void append_run(const File& file, const std::string& run);
void append_finished(const File& file, SliceRange slices, std::int64_t floats_bytes = 0);
void append_whole(const File& file, const std::string& stamp, bool recoded);

}  // namespace feldspar
