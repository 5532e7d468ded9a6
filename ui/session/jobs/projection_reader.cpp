#include "ui/session/jobs/projection_reader.h"

#include <algorithm>

#include "recon/base/error.h"

namespace feldspar {

void ProjectionReader::read(const PictureRequest& request) {
  // A view is quick, so each that was begun is shown; a sinogram is not worth waiting for.
  if (std::exchange(sinogram_asked_, request.sinogram) || request.sinogram) pictures_.drop();
  pictures_.start_next(
      [this, request](const std::stop_token& stop) {
        return request.sinogram ? sinogram(request, stop) : view(request, request.index, stop);
      },
      [this, request](const Image& image) { Q_EMIT picture_read(image, request); },
      [this](const Failure& failure) { Q_EMIT picture_failed(failure); });
}

void ProjectionReader::check(const std::shared_ptr<const ProjectionSource>& source,
                             const std::vector<double>& angles_deg) {
  checks_.start([=](const std::stop_token& stop) { return check_views(*source, angles_deg, stop); },
                [this](const std::vector<ViewCheck>& checks) { Q_EMIT checked(checks); },
                [this](const Failure& failure) { Q_EMIT picture_failed(failure); });
}

void ProjectionReader::drop() {
  pictures_.drop();
  checks_.drop();
}

Image ProjectionReader::view(const PictureRequest& request, int index,
                             const std::stop_token& stop) {
  if (!request.job) return read_image(*request.raw, index);
  if (surveyed_ != request.job) {
    survey_ = survey_scan(*request.job, stop);
    surveyed_ = request.job;
  }
  return line_integrals(*request.job, survey_, index);
}

Image ProjectionReader::sinogram(const PictureRequest& request, const std::stop_token& stop) {
  const StackLayout layout = request.source().layout();
  const std::ptrdiff_t columns = layout.columns;
  Image result{.columns = layout.columns, .rows = layout.views};
  result.pixels.resize(columns * layout.views);
  for (int index = 0; index < layout.views; ++index) {
    throw_if_stopped(stop);
    // Corrections may need a row's neighbours, so they work on whole views.
    const Image image = request.job
                            ? view(request, index, stop)
                            : read_rows(*request.raw, index, {.first = request.index, .count = 1});
    const int row = request.job ? request.index : 0;
    std::copy_n(image.pixels.begin() + row * columns, columns,
                result.pixels.begin() + index * columns);
  }
  return result;
}

}  // namespace feldspar
