#pragma once

class QFormLayout;

namespace feldspar {

class ViewerModel;

/// The display panel's rows for the 3D view: mode, preset, transfer function and clipping box.
void add_scene_controls(QFormLayout& form, ViewerModel& model);

}  // namespace feldspar
