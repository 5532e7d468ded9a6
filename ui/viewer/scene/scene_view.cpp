#include "ui/viewer/scene/scene_view.h"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

#include "ui/viewer/annotations.h"
#include "ui/viewer/scene/opengl_probe.h"
#include "ui/viewer/viewer_model.h"

namespace feldspar {
namespace {

constexpr double dolly_step = 1.15;

PlaneAxes corner_axes(Frame frame) {
  const Vec3 eye = normalised({0.55, -0.8, 0.42});
  const Vec3 right = normalised(cross({0, 0, 1}, eye));
  return {from_scanner_frame(frame, right), from_scanner_frame(frame, cross(eye, right))};
}

/// Whether either face that meets at an edge is turned toward the eye.
bool is_front_edge(const Bounds& box, int corner, int along, Vec3 eye) {
  return std::ranges::any_of(std::array{(along + 1) % 3, (along + 2) % 3}, [&](int axis) {
    return corner >> axis & 1 ? eye[axis] > box.high[axis] : eye[axis] < box.low[axis];
  });
}

}  // namespace

SceneView::SceneView(const ViewerModel& model, QWidget* parent)
    : QWidget(parent), model_(model), picture_(model) {
  setFocusPolicy(Qt::StrongFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setContextMenuPolicy(Qt::PreventContextMenu);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  refresh_.setSingleShot(true);
  connect(&refresh_, &QTimer::timeout, this, [this] {
    if (isVisible()) picture_.request(camera_, size() * devicePixelRatioF());
  });
  const auto repaint = [this] { update(); };
  connect(&picture_, &ScenePicture::outdated, this, &SceneView::refresh_soon);
  connect(&picture_, &ScenePicture::changed, this, repaint);
  connect(&model, &ViewerModel::planes_changed, this, repaint);
  connect(&model, &ViewerModel::marks_changed, this, repaint);
  connect(&model, &ViewerModel::space_changed, this, [this] { look_along(std::nullopt); });
}

void SceneView::look_along(std::optional<SliceKind> kind) {
  camera_ =
      fitted_camera(model_.bounds(), kind ? model_.axes(*kind) : corner_axes(model_.data().frame));
  refresh_soon();
}

QString SceneView::message() const {
  if (model_.data().empty()) return {};
  if (!opengl_support().usable) return opengl_support().problem;
  if (model_.scene().mode == RenderMode::off) return tr("The 3D view is off.");
  if (!model_.data().complete()) return tr("The 3D view appears when the volume is complete.");
  if (!picture_.failure().isEmpty()) return picture_.failure();
  return picture_.image().isNull() ? tr("Preparing the 3D view…") : QString();
}

void SceneView::refresh_soon() {
  refresh_.start(0);
  update();
}

bool SceneView::event(QEvent* event) {
  if (changes_pixels(*event)) refresh_soon();
  return QWidget::event(event);
}

// Marks follow the picture on screen, which may lag behind the camera.
std::optional<QPointF> SceneView::to_view(Vec3 point) const {
  const auto place = picture_.camera().place_of(point);
  if (!place) return std::nullopt;
  return QRectF(rect()).center() + std::min(width(), height()) * QPointF((*place)[0], -(*place)[1]);
}

void SceneView::paint_boxes(QPainter& painter, bool front) const {
  const std::array<std::pair<std::optional<Bounds>, QColor>, 3> boxes{
      {{model_.bounds(), QColor(150, 160, 180, 90)},
       {model_.scene().clip, clip_colour},
       {model_.region(), region_colour}}};
  for (const auto& [box, colour] : boxes) {
    if (!box) continue;
    painter.setPen(QPen(colour, 1));
    for_each_edge([&](int corner, int along) {
      if (is_front_edge(*box, corner, along, picture_.camera().eye()) != front) return;
      const auto from = to_view(box->corner(corner));
      const auto to = to_view(box->corner(corner | 1 << along));
      if (from && to) painter.drawLine(*from, *to);
    });
  }
}

void SceneView::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  if (const QString text = message(); !text.isEmpty() || model_.data().empty()) {
    painter.fillRect(rect(), view_background);
    draw_message(painter, rect(), text);
    return;
  }
  QLinearGradient sky(0, 0, 0, height());
  sky.setColorAt(0, QColor(33, 38, 48));
  sky.setColorAt(1, view_background);
  painter.fillRect(rect(), sky);
  painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
  paint_boxes(painter, false);
  painter.drawImage(rect(), picture_.image());
  paint_boxes(painter, true);

  draw_triad(painter, rect(), picture_.camera().axes);
  if (picture_.reduction() > 1) {
    draw_corner_text(painter, rect(), Qt::AlignRight | Qt::AlignBottom,
                     tr("1/%1 resolution").arg(picture_.reduction()));
  }
  const auto crosshair = to_view(model_.crosshair());
  if (crosshair && model_.crosshair_shown()) draw_point_mark(painter, *crosshair);
}

void SceneView::zoom_by(double factor) {
  const double diagonal_mm = length(model_.bounds().size());
  camera_.distance_mm =
      std::clamp(camera_.distance_mm / factor, diagonal_mm / 50, 10 * diagonal_mm);
  refresh_soon();
}

void SceneView::mousePressEvent(QMouseEvent* event) { pointer_ = event->position(); }

void SceneView::mouseMoveEvent(QMouseEvent* event) {
  const QPointF moved = (event->position() - std::exchange(pointer_, event->position())) /
                        std::min(width(), height());
  const bool left = event->buttons().testFlag(Qt::LeftButton);
  if (event->buttons() & Qt::RightButton || (left && model_.mouse_mode() == MouseMode::zoom)) {
    zoom_by(std::exp2(-3 * moved.y()));
  } else if (!left || event->modifiers() & Qt::ShiftModifier ||
             model_.mouse_mode() == MouseMode::pan) {
    camera_.pan(moved.x(), -moved.y());
  } else {
    camera_.orbit(moved.x(), -moved.y());
  }
  refresh_soon();
}

void SceneView::mouseDoubleClickEvent(QMouseEvent* event) {
  pointer_ = event->position();
  if (event->button() == Qt::LeftButton) Q_EMIT double_clicked();
}

void SceneView::wheelEvent(QWheelEvent* event) {
  zoom_by(std::pow(dolly_step, event->angleDelta().y() / 120.0));
}

void SceneView::keyPressEvent(QKeyEvent* event) {
  switch (event->key()) {
    case Qt::Key_F: return look_along(std::nullopt);
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoom_by(dolly_step);
    case Qt::Key_Minus: return zoom_by(1 / dolly_step);
    default: QWidget::keyPressEvent(event);
  }
}

}  // namespace feldspar
