#include <QFile>
#include <QGuiApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QSvgRenderer>

#include "ui/kit/theme.h"

namespace feldspar {
namespace {

/// Puts the theme's colour in for `currentColor` each time that it draws.
class ThemedIcon final : public QIconEngine {
 public:
  ThemedIcon(QByteArray svg, std::optional<Tone> tone) : svg_(std::move(svg)), tone_(tone) {}

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State) override {
    const QByteArray name = colour(mode).name().toLatin1();
    QSvgRenderer renderer(QByteArray(svg_).replace("currentColor", name));
    renderer.setAspectRatioMode(Qt::KeepAspectRatio);
    renderer.render(painter, rect);
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap picture(size);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    paint(&painter, picture.rect(), mode, state);
    return picture;
  }

  QIconEngine* clone() const override { return new ThemedIcon(svg_, tone_); }

 private:
  QColor colour(QIcon::Mode mode) const {
    const QPalette palette = QGuiApplication::palette();
    if (mode == QIcon::Disabled) return palette.color(QPalette::Disabled, QPalette::Text);
    if (mode == QIcon::Selected) return palette.color(QPalette::HighlightedText);
    return tone_ ? tone_colour(*tone_) : palette.color(QPalette::Active, QPalette::Text);
  }

  QByteArray svg_;
  std::optional<Tone> tone_;
};

}  // namespace

QIcon icon(const QString& name, std::optional<Tone> tone) {
  QFile file(":/icons/" + name + ".svg");
  if (!file.open(QFile::ReadOnly)) {
    qWarning("There is no icon named %s.", qPrintable(name));
    return {};
  }
  return QIcon(new ThemedIcon(file.readAll(), tone));
}

}  // namespace feldspar
