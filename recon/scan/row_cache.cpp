#include <algorithm>
#include <cstring>
#include <mutex>

#include "recon/scan/kept_sources.h"

namespace feldspar {
namespace {

// A small change of tilt or slice stays inside this margin.
constexpr int margin_rows = 8;

class RowCache final : public ProjectionSource {
 public:
  RowCache(std::shared_ptr<const ProjectionSource> source, std::int64_t budget_bytes)
      : source_(std::move(source)),
        layout_(source_->layout()),
        most_rows_(static_cast<int>(std::min<std::size_t>(
            layout_.rows, budget_bytes / (layout_.row_bytes() * layout_.views)))),
        views_(layout_.views) {}

  StackLayout layout() const override { return layout_; }
  Access access() const override {
    return most_rows_ == layout_.rows ? Access::rows : source_->access();
  }
  std::string name(int view) const override { return source_->name(view); }

  void read(int view, RowRange rows, std::span<std::byte> out) const override {
    if (rows.count > most_rows_) {
      source_->read(view, rows, out);
      return;
    }
    Kept& kept = views_[view];
    const std::scoped_lock lock(kept.mutex);
    if (rows.first < kept.rows.first || rows.end() > kept.rows.end()) {
      const RowRange around = rows_around(rows);
      kept.rows = {};  // Should the read fail.
      kept.bytes.resize(around.count * layout_.row_bytes());
      source_->read(view, around, kept.bytes);
      kept.rows = around;
    }
    std::memcpy(out.data(), &kept.bytes[(rows.first - kept.rows.first) * layout_.row_bytes()],
                out.size());
  }

 private:
  struct Kept {
    std::mutex mutex;
    RowRange rows;
    std::vector<std::byte> bytes;
  };

  RowRange rows_around(RowRange rows) const {
    const int count = source_->access() == Access::whole_images
                          ? most_rows_
                          : std::min(most_rows_, rows.count + 2 * margin_rows);
    return {std::clamp(rows.first - (count - rows.count) / 2, 0, layout_.rows - count), count};
  }

  std::shared_ptr<const ProjectionSource> source_;
  StackLayout layout_;
  int most_rows_;
  mutable std::vector<Kept> views_;
};

}  // namespace

std::shared_ptr<const ProjectionSource> with_row_cache(
    std::shared_ptr<const ProjectionSource> source, std::int64_t budget_bytes) {
  if (!source || budget_bytes == 0 || source->access() == Access::memory) return source;
  return std::make_shared<RowCache>(std::move(source), budget_bytes);
}

}  // namespace feldspar
