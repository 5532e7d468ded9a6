#include "ui/window/folding_tabs.h"

#include <QAction>
#include <QEvent>
#include <QStackedWidget>
#include <QTabBar>
#include <QToolButton>

#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"

namespace feldspar {

FoldingTabs::FoldingTabs()
    : toggle_(make_action(this, "fold", "expanded", "Fold", "Fold or unfold these tabs",
                          [this] { set_folded(!folded_); })) {
  setDocumentMode(true);
  QToolButton* button = action_button(toggle_);
  button->setAutoRaise(true);
  setCornerWidget(button);
  connect(this, &QTabWidget::tabBarClicked, this, [this](int index) {
    if (index >= 0) set_folded(!folded_ && index == currentIndex());
  });
}

void FoldingTabs::set_folded(bool folded) {
  if (std::exchange(folded_, folded) == folded) return;
  toggle_->setText(folded ? "Unfold" : "Fold");
  toggle_->setIcon(icon(folded ? "collapsed" : "expanded"));
  // Hidden, the pages also stop asking for sensors and the like.
  findChild<QStackedWidget*>(Qt::FindDirectChildrenOnly)->setVisible(!folded);
  setMaximumHeight(folded ? tabBar()->sizeHint().height() : QWIDGETSIZE_MAX);
  updateGeometry();
  if (!folded) Q_EMIT unfolded();
}

bool FoldingTabs::event(QEvent* event) {
  // The bar grows when a tab gets an icon.
  if (folded_ && event->type() == QEvent::LayoutRequest)
    setMaximumHeight(tabBar()->sizeHint().height());
  return QTabWidget::event(event);
}

QSize FoldingTabs::minimumSizeHint() const {
  return QTabWidget::minimumSizeHint().boundedTo(maximumSize());
}

}  // namespace feldspar
