#include "ui/viewer/slices/image_view.h"

#include <algorithm>

#include "ui/kit/layouts.h"
#include "ui/viewer/slices/slice_view.h"

namespace feldspar {

ImageView::ImageView(QWidget* parent)
    : QWidget(parent),
      model_(new ViewerModel(this)),
      view_(new SliceView(*model_, SliceKind::axial)) {
  model_->set_mouse_mode(MouseMode::pan);
  model_->show_crosshair(false);
  vbox(this, {view_}, QMargins());
  setFocusProxy(view_);
  connect(view_, &SliceView::double_clicked, view_, [this] { view_->set_viewport({}); });
}

void ImageView::set_image(const Image& image, const Labels& labels) {
  if (image.empty()) return clear();
  const auto [column_mm, row_mm] = labels.pixel_mm;
  const bool scaled = column_mm > 0 && row_mm > 0;
  const Grid grid{.size = {image.columns, image.rows, 1},
                  .spacing = scaled ? Vec3{column_mm, row_mm, column_mm} : Vec3{1, 1, 1},
                  .axes = {{{1, 0, 0}, {0, -1, 0}, {0, 0, 1}}}};
  const auto volume = std::make_shared<Volume>(grid);
  std::ranges::copy(image.pixels, volume->voxels().begin());
  view_->set_kind(SliceKind::axial);
  view_->set_title(labels.title);
  model_->set_data({.volume = {volume, labels.unit.toStdString()},
                    .coordinates = scaled ? Coordinates::image : Coordinates::unscaled_image});
}

void ImageView::set_slice(std::shared_ptr<const Volume> volume, Frame frame, SliceKind kind) {
  view_->set_kind(kind);
  model_->set_data({.volume = std::move(volume), .frame = frame});
  model_->centre_crosshair();
}

void ImageView::clear(const QString& message) {
  view_->set_placeholder(message);
  model_->set_data({});
}

void ImageView::reset_window() { model_->restore_display({.colour_map = model_->colour_map()}); }

bool ImageView::busy() const { return model_->busy() || view_->busy(); }

}  // namespace feldspar
