#pragma once

#include <atomic>
#include <optional>

#include "recon/preprocess/survey.h"
#include "recon/scan/source_filter.h"
#include "recon/volume/slice_queue.h"

namespace feldspar {

struct RowCounts {
  std::int64_t read = 0;
  std::int64_t not_finite = 0;
  std::int64_t not_positive = 0;
};

/// The pixels that pixel_math.h has had to repair.
struct PixelCounts {
  std::vector<RowCounts> rows;  ///< Of the stored images, summed over the views.
  std::int64_t in_references = 0;

  /// With those of another process, which may have read some of the same rows.
  void merge(const PixelCounts& other);
};

/// Empty if nothing needed repair.
std::optional<Note> repair_note(const PixelCounts& counts);
inline constexpr std::string_view repair_note_id = "repaired-pixels";

/// Looks at each pixel the first time that it is read, while it is still in the processor's cache.
class PixelCensus final : public SourceFilter {
 public:
  PixelCensus(SharedSource source, InputKind kind);

  void filter(int view, RowRange rows, std::span<std::byte> out) const override;

  PixelCounts counts(const Survey& survey) const;

 private:
  struct SeenRows {
    std::mutex mutex;
    SliceSet rows;
  };

  SliceSet claim_unseen(int view, RowRange rows) const;
  /// Whole rows, from `row` on.
  template <typename Pixel>
  void count(std::span<Pixel> pixels, std::int64_t row) const;

  InputKind kind_;
  mutable std::vector<SeenRows> seen_;
  mutable std::vector<std::atomic<std::int64_t>> not_finite_;
  mutable std::vector<std::atomic<std::int64_t>> not_positive_;
};

}  // namespace feldspar
