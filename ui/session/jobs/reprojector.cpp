#include "ui/session/jobs/reprojector.h"

#include <algorithm>

#include "recon/engine/reconstructor.h"
#include "recon/io/open_scan.h"

namespace feldspar {
namespace {

Reprojector::Comparison comparison_of(const ProjectedView& view) {
  const auto image = [&](std::span<const float> pixels) {
    return Image{
        .columns = view.columns, .rows = view.rows, .pixels = {pixels.begin(), pixels.end()}};
  };
  Image difference = image(view.measured);
  std::ranges::transform(view.measured, view.computed, difference.pixels.begin(), std::minus());
  return {image(view.measured), image(view.computed), std::move(difference)};
}

}  // namespace

Reprojector::Reprojector() : reconstructor_(std::make_unique<Reconstructor>()) {}

Reprojector::~Reprojector() = default;

void Reprojector::measure(const Result& result) {
  result_ = result;
  worker_.start(
      [this, result](const std::stop_token& stop) {
        const Options& options = result.recipe->options;
        Scan scan = open_scan(result.recipe->scan, options);
        std::vector<double> residuals(
            reconstructor_->prepare(scan, options, stop).geometry.views.size());
        const auto take = [&](const ProjectedView& view) {
          residuals.at(view.index) = view.residual();
        };
        reconstructor_->project(*result.volume.resident(), scan, options,
                                {.take = take, .with_measured = true}, stop);
        return std::pair{std::move(scan), std::move(residuals)};
      },
      [this](const std::pair<Scan, std::vector<double>>& found) {
        scan_ = found.first;
        Q_EMIT measured(found.second);
      },
      [this](const Failure& failure) { Q_EMIT failed(failure); });
}

void Reprojector::compare(int view) {
  worker_.start_next(
      [this, view, result = result_, scan = scan_](const std::stop_token& stop) {
        Comparison pictures;
        const auto take = [&](const ProjectedView& projected) {
          pictures = comparison_of(projected);
        };
        reconstructor_->project(*result.volume.resident(), scan, result.recipe->options,
                                {.take = take, .with_measured = true, .only_view = view}, stop);
        return pictures;
      },
      [this, view](const Comparison& pictures) { Q_EMIT compared(view, pictures); },
      [this](const Failure& failure) { Q_EMIT failed(failure); });
}

void Reprojector::drop() {
  worker_.drop();
  result_ = {};
  scan_ = {};
}

}  // namespace feldspar
