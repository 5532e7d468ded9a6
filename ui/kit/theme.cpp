#include "ui/kit/theme.h"

#include <QApplication>
#include <QLabel>
#include <QStyleHints>
#include <QToolTip>

#include "ui/kit/flat_style.h"

namespace feldspar {
namespace {

struct Colours {
  QRgb window, base, alternate, button, line, text, muted, disabled;
  QRgb highlight, accent, good, warning, error;
};

constexpr Colours light_colours{.window = 0xf4f5f7,
                                .base = 0xffffff,
                                .alternate = 0xf6f7f9,
                                .button = 0xe3e6ea,
                                .line = 0xd0d4da,
                                .text = 0x1d2127,
                                .muted = 0x626a76,
                                .disabled = 0xa2a8b1,
                                .highlight = 0x1f6fd0,
                                .accent = 0x1862bd,
                                .good = 0x1a7540,
                                .warning = 0x965a00,
                                .error = 0xc0271f};

constexpr Colours dark_colours{.window = 0x24272c,
                               .base = 0x1a1c20,
                               .alternate = 0x23262a,
                               .button = 0x343840,
                               .line = 0x3d424b,
                               .text = 0xe4e6ea,
                               .muted = 0x9ba3af,
                               .disabled = 0x666c76,
                               .highlight = 0x2b6fc4,
                               .accent = 0x6fb1ff,
                               .good = 0x62c98b,
                               .warning = 0xf0b24e,
                               .error = 0xff837a};

QPalette palette_of(const Colours& colours) {
  QPalette palette{QColor(colours.button), QColor(colours.window)};
  palette.setColor(QPalette::Base, colours.base);
  palette.setColor(QPalette::ToolTipBase, colours.base);
  palette.setColor(QPalette::AlternateBase, colours.alternate);
  for (const auto role : {QPalette::Light, QPalette::Midlight, QPalette::Mid, QPalette::Dark})
    palette.setColor(role, colours.line);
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
  QApplication::setStyle(new FlatStyle);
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
