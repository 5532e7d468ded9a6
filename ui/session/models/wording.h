#pragma once

#include <QString>

#include "ui/kit/failure.h"
#include "ui/session/jobs/input.h"

namespace feldspar {

/// "0.4 s", "12 s", "3 min 20 s" or "1 h 5 min".
QString duration_text(double seconds);

/// "256 × 256 × 200".
QString size_text(const Index3& size);

/// "86.4 × 86.4 × 70 mm".
QString extent_text(const Grid& grid);
/// "1 scan" or "3 scans".
QString count_text(qsizetype count, const QString& noun);
/// Raises the first letter alone.
/// One of an option's choices, as the form names it.
QString choice_text(const QString& choice);

QString capitalised(QString text);

/// Names the form's fields where the engine names flags.
QString in_window_words(QString text);

/// Message and remedy in one paragraph.
QString failure_text(const Failure& failure);

/// The shell line that does what the window would, writing `output`.
QString command_line(const OpenedScan& opened, const std::filesystem::path& output);

/// For a result with no doubt, which would be among its warnings; else empty.
QString self_check_text(const std::optional<Recipe>& recipe);

}  // namespace feldspar
