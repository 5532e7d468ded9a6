#pragma once

#include <QColor>
#include <QIcon>
#include <QString>
#include <optional>

class QLabel;

namespace feldspar {

enum class Theme { system, light, dark };

/// Sets the application's style and palette. Widgets take all their colours from the palette.
void apply_theme(Theme theme);

/// Colours with a meaning, legible as text on the current theme's backgrounds.
enum class Tone { muted, accent, good, warning, error };
QColor tone_colour(Tone tone);

/// resources/icons/NAME.svg in the colour of text, or of `tone`. It follows changes of theme.
QIcon icon(const QString& name, std::optional<Tone> tone = {});

/// A label that never takes its text, which may hold a file's name, for HTML.
QLabel* plain_label(const QString& text = {});
/// The same in the muted tone, for units and hints.
QLabel* muted_label(const QString& text = {});

/// `text` as a tool tip that wraps and is never taken for HTML.
QString plain_tip(const QString& text);

}  // namespace feldspar
