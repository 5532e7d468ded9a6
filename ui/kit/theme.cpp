#include "ui/kit/theme.h"

#include <QApplication>
#include <QLabel>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleHints>
#include <QStyleOption>
#include <QToolTip>

namespace feldspar {
namespace {

struct Colours {
  QRgb window, base, alternate, button, line, text, muted, disabled;
  QRgb highlight, accent, good, warning, error;
};

constexpr Colours light_colours{.window = 0xf1f2f4,
                                .base = 0xffffff,
                                .alternate = 0xf6f7f9,
                                .button = 0xf7f8fa,
                                .line = 0xc9cdd4,
                                .text = 0x1d2127,
                                .muted = 0x626a76,
                                .disabled = 0xa2a8b1,
                                .highlight = 0x1f6fd0,
                                .accent = 0x1862bd,
                                .good = 0x1a7540,
                                .warning = 0x965a00,
                                .error = 0xc0271f};

constexpr Colours dark_colours{.window = 0x292c31,
                               .base = 0x1c1e22,
                               .alternate = 0x23262a,
                               .button = 0x363a41,
                               .line = 0x484d56,
                               .text = 0xe4e6ea,
                               .muted = 0x9ba3af,
                               .disabled = 0x666c76,
                               .highlight = 0x2b6fc4,
                               .accent = 0x6fb1ff,
                               .good = 0x62c98b,
                               .warning = 0xf0b24e,
                               .error = 0xff837a};

/// Fusion is the one style that obeys the palette on every system. Its button icons would clash.
class PlainFusion final : public QProxyStyle {
 public:
  PlainFusion() : QProxyStyle("Fusion") {}

  int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                QStyleHintReturn* data) const override {
    if (hint == SH_DialogButtonBox_ButtonsHaveIcons) return 0;
    return QProxyStyle::styleHint(hint, option, widget, data);
  }

  /// Fusion's own outline vanishes on a dark window, and with it a box that is not ticked.
  void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
    QProxyStyle::drawPrimitive(element, option, painter, widget);
    if (element != PE_IndicatorCheckBox || !(option->state & State_Enabled)) return;
    painter->save();
    painter->setPen(option->palette.color(QPalette::Disabled, QPalette::Text));
    painter->setBrush(Qt::NoBrush);
    painter->drawRect(QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5));
    painter->restore();
  }
};

QPalette palette_of(const Colours& colours) {
  QPalette palette{QColor(colours.button), QColor(colours.window)};
  palette.setColor(QPalette::Base, colours.base);
  palette.setColor(QPalette::ToolTipBase, colours.base);
  palette.setColor(QPalette::AlternateBase, colours.alternate);
  palette.setColor(QPalette::Mid, colours.line);
  palette.setColor(QPalette::PlaceholderText, colours.muted);
  palette.setColor(QPalette::Highlight, colours.highlight);
  palette.setColor(QPalette::Accent, colours.highlight);
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::Link, colours.accent);
  palette.setColor(QPalette::BrightText, colours.error);
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, colours.text);
    palette.setColor(QPalette::Disabled, role, colours.disabled);
  }
  return palette;
}

}  // namespace

void apply_theme(Theme theme) {
  QApplication::setStyle(new PlainFusion);
  const bool system_is_light = QApplication::styleHints()->colorScheme() == Qt::ColorScheme::Light;
  const bool light = theme == Theme::light || (theme == Theme::system && system_is_light);
  const QPalette palette = palette_of(light ? light_colours : dark_colours);
  QApplication::setPalette(palette);
  QToolTip::setPalette(palette);
}

QColor tone_colour(Tone tone) {
  const bool light = QApplication::palette().color(QPalette::Window).lightness() > 128;
  const Colours& colours = light ? light_colours : dark_colours;
  switch (tone) {
    case Tone::muted: return colours.muted;
    case Tone::accent: return colours.accent;
    case Tone::good: return colours.good;
    case Tone::warning: return colours.warning;
    case Tone::error: return colours.error;
  }
  return colours.text;
}

QLabel* plain_label(const QString& text) {
  auto* label = new QLabel(text);
  label->setTextFormat(Qt::PlainText);
  return label;
}

QLabel* muted_label(const QString& text) {
  QLabel* label = plain_label(text);
  label->setForegroundRole(QPalette::PlaceholderText);
  return label;
}

QString plain_tip(const QString& text) {
  return text.isEmpty() ? text : "<p>" + text.toHtmlEscaped().replace('\n', "<br>") + "</p>";
}

}  // namespace feldspar
