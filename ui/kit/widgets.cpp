#include "ui/kit/widgets.h"

#include <QAction>
#include <QLabel>
#include <QLineEdit>
#include <QPainter>
#include <QToolButton>
#include <QTreeView>

#include "ui/kit/theme.h"

namespace feldspar {
namespace {

class ElidingLabel final : public QLabel {
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter(this).drawText(rect(), Qt::AlignVCenter,
                            fontMetrics().elidedText(text(), Qt::ElideRight, width()));
  }
};

class HintingView final : public QTreeView {
 public:
  explicit HintingView(QString hint) : hint_(std::move(hint)) {}

 private:
  void paintEvent(QPaintEvent* event) override {
    QTreeView::paintEvent(event);
    if (model()->rowCount() > 0) return;
    QPainter painter(viewport());
    painter.setPen(tone_colour(Tone::muted));
    painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap, hint_);
  }

  QString hint_;
};

}  // namespace

QLabel* heading_label(const QString& text, double scale) {
  QLabel* label = plain_label(text);
  QFont font = label->font();
  font.setBold(true);
  font.setPointSizeF(font.pointSizeF() * scale);
  label->setFont(font);
  return label;
}

QLabel* wrapping(QLabel* label) {
  label->setWordWrap(true);
  QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  policy.setHeightForWidth(true);
  label->setSizePolicy(policy);
  return label;
}

QLabel* eliding_label() {
  auto* label = new ElidingLabel;
  label->setProperty("elides", true);
  label->setTextFormat(Qt::PlainText);
  label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  return label;
}

QAction* make_action(QWidget* parent, const char* name, const QString& icon_name,
                     const QString& text, const QString& tip, const std::function<void()>& run) {
  auto* action = new QAction(icon_name.isEmpty() ? QIcon() : icon(icon_name), text, parent);
  action->setObjectName(name);
  action->setToolTip(tip);
  QObject::connect(action, &QAction::triggered, parent, run);
  return action;
}

QToolButton* action_button(QAction* action) {
  auto* button = new QToolButton;
  button->setDefaultAction(action);
  button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  return button;
}

QToolButton* icon_button(QAction* action) {
  auto* button = new QToolButton;
  button->setDefaultAction(action);
  button->setAutoRaise(true);
  return button;
}

QTreeView* table_view(QAbstractItemModel& model, const QString& hint) {
  auto* view = new HintingView(hint);
  view->setModel(&model);
  view->setRootIsDecorated(false);
  view->setUniformRowHeights(true);
  view->setMinimumHeight(50);
  return view;
}

void add_browse_button(QLineEdit* edit, const std::function<QString()>& choose) {
  const auto browse = [edit, choose] {
    if (const QString path = choose(); !path.isEmpty()) edit->setText(remember_folder_of(path));
  };
  edit->addAction(make_action(edit, "browse", "folder", "Browse…", "Browse…", browse),
                  QLineEdit::TrailingPosition);
}

void add_context_actions(QTreeView* view, const QList<QAction*>& actions) {
  for (QAction* action : actions) action->setShortcutContext(Qt::WidgetShortcut);
  view->addActions(actions);
  view->setContextMenuPolicy(Qt::ActionsContextMenu);
}

QAction* rename_action(QTreeView* view, const char* name) {
  QAction* action = make_action(view, name, {}, "Rename", {}, [view] {
    if (view->currentIndex().isValid()) view->edit(view->currentIndex().siblingAtColumn(0));
  });
  action->setShortcut(Qt::Key_F2);
  view->setEditTriggers(QAbstractItemView::DoubleClicked);
  return action;
}

}  // namespace feldspar
