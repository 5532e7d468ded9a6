#include "recon/io/images/pixel_runs.h"

#include <algorithm>

namespace feldspar {
namespace {

class RunSource final : public ProjectionSource {
 public:
  RunSource(std::shared_ptr<const ProjectionSource> source, ReadRuns read)
      : read_runs(std::move(read)), source_(std::move(source)) {}

  StackLayout layout() const override { return source_->layout(); }
  Access access() const override { return source_->access(); }
  void read(int view, RowRange rows, std::span<std::byte> out) const override {
    source_->read(view, rows, out);
  }
  std::string name(int view) const override { return source_->name(view); }

  const ReadRuns read_runs;

 private:
  std::shared_ptr<const ProjectionSource> source_;
};

}  // namespace

std::shared_ptr<const ProjectionSource> with_runs(std::shared_ptr<const ProjectionSource> source,
                                                  ReadRuns read) {
  return std::make_shared<RunSource>(std::move(source), std::move(read));
}

void read_runs(const ProjectionSource& source, int view, std::span<const PixelRun> runs,
               std::span<float> out) {
  if (runs.empty()) return;
  if (const auto* quick = dynamic_cast<const RunSource*>(&source)) {
    return quick->read_runs(view, runs, out);
  }
  const int top = runs.front().row;
  const Image image = read_rows(source, view, {top, runs.back().row - top + 1});
  auto next = out.begin();
  for (const PixelRun& run : runs) {
    const std::ptrdiff_t row = run.row - top;
    next = std::copy_n(image.pixels.begin() + row * image.columns + run.first, run.count, next);
  }
}

void read_values(const File& file, std::int64_t offset, SampleFormat format, std::span<float> out) {
  if (format == SampleFormat{Scalar::f32}) return file.read_at(offset, std::as_writable_bytes(out));
  std::vector<std::byte> stored(out.size() * format.pixel_bytes());
  file.read_at(offset, stored);
  if (format.scalar != Scalar::u8 && format.scalar != Scalar::u16) {
    return decode_pixels(stored.data(), format, std::as_writable_bytes(out));
  }
  std::vector<std::uint16_t> whole(out.size());
  decode_pixels(stored.data(), format, std::as_writable_bytes(std::span(whole)));
  std::ranges::copy(whole, out.begin());
}

void read_plain_runs(const File& file, std::int64_t offset, std::int64_t columns,
                     SampleFormat format, std::span<const PixelRun> runs, std::span<float> out) {
  for (const PixelRun& run : runs) {
    const std::int64_t pixel = run.row * columns + run.first;
    read_values(file, offset + pixel * format.pixel_bytes(), format, out.first(run.count));
    out = out.subspan(run.count);
  }
}

}  // namespace feldspar
