#include <QMenu>
#include <QToolBar>
#include <QToolButton>

#include "ui/kit/theme.h"
#include "ui/window/main_window.h"
#include "ui/window/window_parts.h"

namespace feldspar {
namespace {

/// A button for the first action, whose arrow drops the others.
void add_split_button(const MainWindow& window, QToolBar* bar, const char* text,
                      std::initializer_list<const char*> names) {
  auto* menu = new QMenu(bar);
  for (const char* name : names) menu->addAction(window.action(name));
  QAction* first = menu->actions().front();
  first->setIconText(text);
  bar->addAction(first);
  auto* button = qobject_cast<QToolButton*>(bar->widgetForAction(first));
  button->setMenu(menu);
  button->setPopupMode(QToolButton::MenuButtonPopup);
}

}  // namespace

void add_tool_bar(MainWindow& window) {
  QToolBar* bar = window.addToolBar("Tools");
  bar->setObjectName("Tools");
  bar->setMovable(false);
  bar->toggleViewAction()->setVisible(false);
  bar->setIconSize({20, 20});
  bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  add_split_button(window, bar, "Open Folder",
                   {"open folder", "open file", "open volume", "open project", "open demo"});
  bar->addAction(window.action("save project"));
  window.action("save project")->setIconText("Save");
  bar->addSeparator();
  bar->addActions({window.action("undo"), window.action("redo")});
  bar->addSeparator();
  QAction* form = window.action("scan dock");
  form->setIcon(icon("form"));
  form->setIconText("Settings");
  form->setToolTip("Show or fold the scan's settings (F8)");
  bar->addActions({form, window.action("preview")});
  add_split_button(window, bar, "Reconstruct",
                   {"reconstruct", "reconstruct to file", "reconstruct live"});
  bar->addAction(window.action("cancel"));
  bar->addSeparator();
  add_split_button(window, bar, "Export",
                   {"export", "export region", "export picture", "export movie", "export surface",
                    "report", "save recipe", "copy command"});
}

}  // namespace feldspar
