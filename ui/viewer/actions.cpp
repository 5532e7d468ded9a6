#include "ui/viewer/actions.h"

#include <QActionGroup>
#include <QToolBar>

#include "ui/kit/theme.h"
#include "ui/viewer/viewer_model.h"

namespace feldspar {

QAction* add_tool_action(QToolBar& bar, const QString& name, const QString& text) {
  QAction* action = bar.addAction(icon(name), text);
  action->setObjectName(name);
  return action;
}

void add_mouse_modes(QToolBar& bar, ViewerModel& model) {
  auto* group = new QActionGroup(&bar);
  const auto add = [&](MouseMode mode, const QString& name, const QString& text) {
    QAction* action = group->addAction(add_tool_action(bar, name, text));
    action->setCheckable(true);
    const auto show = [&model, action, mode] { action->setChecked(model.mouse_mode() == mode); };
    QObject::connect(&model, &ViewerModel::marks_changed, action, show);
    QObject::connect(action, &QAction::triggered, &model,
                     [&model, mode] { model.set_mouse_mode(mode); });
    show();
  };
  add(MouseMode::crosshair, "view-crosshair", QObject::tr("Move the crosshair (Home centres it)"));
  add(MouseMode::pan, "view-pan", QObject::tr("Pan (middle button, or Shift and drag)"));
  add(MouseMode::zoom, "view-zoom", QObject::tr("Zoom (Ctrl and wheel, or + and −)"));
  add(MouseMode::window, "view-contrast",
      QObject::tr("Window and level (right button; A makes them automatic)"));
}

}  // namespace feldspar
