#include "ui/pages/welcome/welcome_page.h"

#include <QAction>
#include <QLabel>
#include <QListWidget>
#include <QToolButton>

#include "ui/kit/layouts.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/session/jobs/result.h"

namespace feldspar {
namespace {

QLayout* title_row() {
  auto* logo = new QLabel;
  logo->setPixmap(QIcon(":/feldspar.svg").pixmap(64, 64));
  auto* words =
      vbox(nullptr,
           {heading_label("Feldspar", 2.2),
            muted_label("Drop a scan's folder, its metadata file or a volume on this window.")},
           {}, 0);
  return hbox(nullptr, {logo, {words, 1}}, {}, 14);
}

QLayout* button_row(const QList<QAction*>& actions) {
  auto* row = new QHBoxLayout;
  for (QAction* action : actions) {
    QToolButton* button = action_button(action);
    button->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    button->setIconSize({36, 36});
    button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    button->setMinimumHeight(72);
    row->addWidget(button, 1);
  }
  return row;
}

}  // namespace

WelcomePage::WelcomePage(const QList<QAction*>& actions)
    : recent_heading_(heading_label("Recent")),
      recent_(new QListWidget),
      device_(wrapping(muted_label())) {
  recent_->setObjectName("recent");
  recent_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  recent_->setTextElideMode(Qt::ElideMiddle);
  recent_->setSpacing(2);
  recent_->setMaximumHeight(190);
  recent_->viewport()->setCursor(Qt::PointingHandCursor);
  for (const auto signal : {&QListWidget::itemClicked, &QListWidget::itemActivated}) {
    connect(recent_, signal, this, [this](const QListWidgetItem* item) {
      Q_EMIT recent_chosen(item->data(Qt::UserRole).toString());
    });
  }

  auto* card = new QWidget;
  card->setFixedWidth(680);
  auto* column = vbox(card, {}, {}, 10);
  column->addStretch(2);
  column->addLayout(title_row());
  column->addSpacing(10);
  column->addLayout(button_row(actions));
  column->addWidget(recent_heading_);
  column->addWidget(recent_);
  column->addWidget(device_);
  column->addStretch(3);
  (new QHBoxLayout(this))->addWidget(card);
}

void WelcomePage::set_recent(const QStringList& paths) {
  recent_->clear();
  for (const QString& path : paths) {
    auto* item = new QListWidgetItem(icon("clock", Tone::muted),
                                     scan_name(std_path(path)) + "  ·  " + path, recent_);
    item->setData(Qt::UserRole, path);
  }
  recent_heading_->setVisible(!paths.empty());
  recent_->setVisible(!paths.empty());
}

void WelcomePage::set_device(const QString& text) { device_->setText(text); }

}  // namespace feldspar
