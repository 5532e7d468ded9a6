#include "ui/pages/banner.h"

#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

#include "ui/kit/layouts.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/session/models/wording.h"

namespace feldspar {

Banner::Banner()
    : message_(wrapping(heading_label({}))),
      remedy_(wrapping(plain_label())),
      buttons_(new QHBoxLayout) {
  auto* words = vbox(nullptr, {}, {}, 1);
  for (QLabel* label : {message_, remedy_}) {
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    words->addWidget(label);
  }
  QToolButton* dismiss =
      icon_button(make_action(this, "dismiss", "close", "Dismiss", "Dismiss", [this] { hide(); }));

  hbox(this, {{words, 1}, buttons_, dismiss}, QMargins(38, 6, 6, 6));
  hide();
}

void Banner::show_notice(Notice notice) {
  notice_ = std::move(notice);
  message_->setText(in_window_words(notice_.message));
  remedy_->setText(in_window_words(notice_.remedy));
  remedy_->setVisible(!notice_.remedy.isEmpty());
  while (const std::unique_ptr<QLayoutItem> item{buttons_->takeAt(0)}) {
    item->widget()->hide();
    item->widget()->setObjectName({});
    item->widget()->deleteLater();
  }
  for (const Notice::Choice& choice : notice_.choices) {
    auto* button = new QPushButton(choice.button);
    button->setObjectName(choice.button);
    buttons_->addWidget(button);
    button->show();
    connect(button, &QPushButton::clicked, this, [this, pressed = choice.pressed] {
      hide();
      pressed();
    });
  }
  show();
  update();
}

void Banner::paintEvent(QPaintEvent* /*event*/) {
  // In the order of Level.
  constexpr std::array tones{Tone::accent, Tone::good, Tone::warning, Tone::error};
  QColor wash = tone_colour(tones.at(static_cast<int>(notice_.level)));
  wash.setAlpha(40);
  QPainter painter(this);
  painter.fillRect(rect(), wash);
  level_icon(notice_.level).paint(&painter, QRect(9, (height() - 20) / 2, 20, 20));
}

}  // namespace feldspar
