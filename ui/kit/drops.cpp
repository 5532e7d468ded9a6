#include "ui/kit/drops.h"

#include <QDir>
#include <QDropEvent>
#include <QMimeData>
#include <QUrl>
#include <QWidget>

namespace feldspar {
namespace {

class DropFilter final : public QObject {
 public:
  DropFilter(QWidget* widget, std::function<void(const QStringList&)> dropped)
      : QObject(widget), dropped_(std::move(dropped)) {}

  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() != QEvent::DragEnter && event->type() != QEvent::Drop) return false;
    auto* drop = static_cast<QDropEvent*>(event);
    QStringList paths;
    for (const QUrl& url : drop->mimeData()->urls()) {
      if (url.isLocalFile()) paths << QDir::cleanPath(url.toLocalFile());
    }
    if (paths.empty()) return false;
    // After a move, the file manager would delete the scan.
    drop->setDropAction(Qt::CopyAction);
    drop->accept();
    if (event->type() == QEvent::Drop) dropped_(paths);
    return true;
  }

 private:
  std::function<void(const QStringList&)> dropped_;
};

}  // namespace

void accept_drops(QWidget* widget, std::function<void(const QStringList&)> dropped) {
  widget->setAcceptDrops(true);
  widget->installEventFilter(new DropFilter(widget, std::move(dropped)));
}

}  // namespace feldspar
