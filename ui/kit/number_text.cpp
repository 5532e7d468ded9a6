#include "ui/kit/number_text.h"

#include <QLocale>

namespace feldspar {
namespace {

QLocale plain_locale() {
  QLocale locale;
  locale.setNumberOptions(QLocale::OmitGroupSeparator);
  return locale;
}

}  // namespace

QString fixed_text(double value, double step) {
  const int decimals = decimals_for(step);
  // Without this, a value just below zero reads "-0.00".
  if (std::abs(value) < 0.5 * std::pow(10, -decimals)) value = 0;
  return plain_locale().toString(value, 'f', decimals);
}

QString value_text(double value) {
  if (!std::isfinite(value)) return QStringLiteral("–");
  const bool large = std::abs(value) >= 1000 && std::abs(value) < 1e9;
  return large ? fixed_text(value, 1) : plain_locale().toString(value, 'g', 4);
}

QString direction_text(Vec3 direction) {
  const int axis = nearest_axis(direction);
  return QString(direction[axis] > 0 ? "+" : "−") + QChar('X' + axis);
}

}  // namespace feldspar
