#pragma once

#include <functional>

#include "recon/io/images/samples.h"

// A slice across a volume's rows needs a few pixels of each, and whole rows would be the whole
// file.

namespace feldspar {

struct PixelRun {
  int row = 0;
  int first = 0;
  int count = 0;
};

/// Fills `out` with the values of the runs in turn. Their rows never fall.
using ReadRuns =
    std::function<void(int view, std::span<const PixelRun> runs, std::span<float> out)>;

/// The same source, for which read_runs() calls `read`.
std::shared_ptr<const ProjectionSource> with_runs(std::shared_ptr<const ProjectionSource> source,
                                                  ReadRuns read);

/// A source that has no quicker way gives whole rows, which are then cut.
void read_runs(const ProjectionSource& source, int view, std::span<const PixelRun> runs,
               std::span<float> out);

/// Fills `out` with the pixels that lie at `offset`.
void read_values(const File& file, std::int64_t offset, SampleFormat format, std::span<float> out);

/// The runs of an uncompressed image that begins at `offset`.
void read_plain_runs(const File& file, std::int64_t offset, std::int64_t columns,
                     SampleFormat format, std::span<const PixelRun> runs, std::span<float> out);

}  // namespace feldspar
