#include "render/shot.h"

namespace feldspar {
namespace {

Camera turned_camera(const Rotation& rotation, const Camera& camera) {
  return {rotation(camera.focus), rotation(camera.axes), camera.field_mm};
}

std::vector<HalfSpace> kept_spaces(const ViewState& view, const Bounds& bounds) {
  const SceneStyle& style = view.display.scene;
  std::vector<HalfSpace> kept;
  for (int axis = 0; axis < 3 && style.clip; ++axis) {
    kept.push_back({style.clip->low, Grid{}.axes[axis]});
    kept.push_back({style.clip->high, -Grid{}.axes[axis]});
  }
  const double side = style.cut_reversed ? 1 : -1;
  if (style.cut == Cut::free) {
    kept.push_back(
        {bounds.centre() + style.cut_offset_mm * style.cut_normal, side * style.cut_normal});
  } else if (style.cut != Cut::none) {
    kept.push_back({view.crosshair, side * view.axes[static_cast<int>(style.cut) - 1].normal()});
  }
  return kept;
}

}  // namespace

Shot shot_of(std::shared_ptr<const ReducedVolume> volume, const ViewState& view,
             const Bounds& bounds, int columns, int rows) {
  const Rotation back = view.alignment.inverse();
  Shot shot{.volume = std::move(volume),
            .style = view.display.scene,
            .kept = kept_spaces(view, bounds),
            .window = view.display.window,
            .colour_map = view.display.colour_map,
            .columns = columns,
            .rows = rows};
  shot.camera = turned_camera(back, view.camera).fitted(shot.volume->outline, columns, rows);
  for (const PlaneAxes& axes : view.axes) {
    if (shot.style.shows_slices) shot.slices.push_back({view.crosshair, axes.normal()});
  }
  for (auto* spaces : {&shot.kept, &shot.slices}) {
    for (HalfSpace& space : *spaces) space = {back(space.point), back(space.inward)};
  }
  return shot;
}

Camera camera_of(const Shot& shot, const Rotation& alignment) {
  return turned_camera(alignment, shot.camera);
}

}  // namespace feldspar
