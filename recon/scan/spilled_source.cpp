#include <atomic>

#include "recon/base/os/file.h"
#include "recon/base/scratch_space.h"
#include "recon/scan/kept_sources.h"
#include "recon/scan/source_filter.h"

namespace feldspar {
namespace {

class SpilledSource final : public SourceFilter {
 public:
  SpilledSource(SharedSource source, File file)
      : SourceFilter(std::move(source)), file_(std::move(file)), kept_(stored().views) {}

  void filter(int view, RowRange rows, std::span<std::byte> out) const override {
    const auto row_bytes = static_cast<std::int64_t>(stored().row_bytes());
    const std::int64_t place = row_bytes * stored().rows * view;
    if (kept_[view]) return file_.read_at(place + row_bytes * rows.first, out);
    std::vector<std::byte> image(row_bytes * stored().rows);
    source().read(view, {0, stored().rows}, image);
    std::copy_n(&image[row_bytes * rows.first], out.size(), out.begin());
    try {
      file_.write_at(place, image);
      kept_[view] = true;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the image is then decoded again.
    }
  }

 private:
  File file_;
  mutable std::vector<std::atomic<bool>> kept_;
};

}  // namespace

SharedSource spilled(SharedSource source) {
  const StackLayout layout = source->layout();
  const auto bytes = static_cast<std::int64_t>(layout.row_bytes()) * layout.rows * layout.views;
  // The output may be on the same disk, and may need room for its conversion.
  const auto folder = scratch_folder(4 * bytes);
  if (!folder) return source;
  return std::make_shared<SpilledSource>(std::move(source), File::temporary(*folder));
}

}  // namespace feldspar
