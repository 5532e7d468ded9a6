#pragma once

#include "recon/base/note.h"
#include "recon/io/input_file.h"

namespace feldspar {

/// A file name taken apart: "Scan2_0017.TIF" has the pattern "scan#_#" and the numbers 2 and 17.
struct NumberedFile {
  /// The first `prefix_length` characters hold no numbers, whatever they are.
  explicit NumberedFile(fs::path file, std::size_t prefix_length = 0);

  fs::path path;
  std::string pattern;
  std::vector<double> numbers;
};

/// Sorts files of one pattern by their numbers, and notes gaps. Throws if they are several series,
/// or if a number occurs twice.
std::vector<fs::path> in_order(std::vector<NumberedFile> files, Notes& notes);

}  // namespace feldspar
