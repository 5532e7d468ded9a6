// Lets a script see the widgets of a running program, and work its mouse and keys. It knows
// nothing of Feldspar. Requests and answers are lines of JSON on an inherited socket.

#include <QAbstractItemView>
#include <QApplication>
#include <QFile>
#include <QGenericPlugin>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QMenu>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QSocketNotifier>
#include <QTest>
#include <QTextEdit>
#include <QThread>
#include <QTimer>
#include <QWindow>

#include "tests/ui/support/layout_faults.h"

namespace feldspar::testing {
namespace {

QJsonArray on_screen(const QWidget& widget, QRect part) {
  const QPoint corner = widget.mapToGlobal(part.topLeft());
  return {corner.x(), corner.y(), part.width(), part.height()};
}

/// Its tabs, menu entries or cells.
QJsonArray parts_of(const QWidget& widget) {
  QJsonArray parts;
  const auto add = [&](const QWidget& owner, QString text, QRect place) {
    parts << QJsonObject{{"text", text.remove('&')}, {"rect", on_screen(owner, place)}};
  };
  if (const auto* tabs = qobject_cast<const QTabBar*>(&widget)) {
    for (int tab = 0; tab < tabs->count(); ++tab) {
      if (tabs->isTabVisible(tab)) add(widget, tabs->tabText(tab), tabs->tabRect(tab));
    }
  } else if (const auto* bar = qobject_cast<const QMenuBar*>(&widget)) {
    for (QAction* entry : bar->actions()) add(widget, entry->text(), bar->actionGeometry(entry));
  } else if (const auto* menu = qobject_cast<const QMenu*>(&widget)) {
    for (QAction* entry : menu->actions()) add(widget, entry->text(), menu->actionGeometry(entry));
  } else if (const auto* view = qobject_cast<const QAbstractItemView*>(&widget)) {
    const QAbstractItemModel* model = view->model();
    const QModelIndex root = view->rootIndex();
    for (int row = 0; model != nullptr && row < std::min(model->rowCount(root), 200); ++row) {
      for (int column = 0; column < model->columnCount(root); ++column) {
        const QModelIndex cell = model->index(row, column, root);
        add(*view->viewport(), cell.data().toString(), view->visualRect(cell));
      }
    }
  }
  return parts;
}

QJsonArray visible_widgets() {
  QJsonArray widgets;
  for (const QWidget* widget : QApplication::allWidgets()) {
    if (!widget->isVisible()) continue;
    const auto* button = qobject_cast<const QToolButton*>(widget);
    const QAction* action = button != nullptr ? button->defaultAction() : nullptr;
    QString text = widget->windowTitle();
    for (const char* property : {"text", "currentText", "plainText"}) {
      if (widget->property(property).isValid()) text = widget->property(property).toString();
    }
    widgets << QJsonObject{
        {"class", QString(widget->metaObject()->className()).section("::", -1)},
        {"name", action != nullptr ? action->objectName() : widget->objectName()},
        {"label", widget->accessibleName()},
        {"text", text},
        {"tip", widget->toolTip()},
        {"enabled", widget->isEnabled()},
        {"rect", on_screen(*widget, widget->rect())},
        {"seen", on_screen(*widget, widget->visibleRegion().boundingRect())},
        {"parts", parts_of(*widget)}};
  }
  return widgets;
}

/// The popup, the dialog or the main window: whichever gets the user's input now.
QWidget* front() {
  for (QWidget* widget : {QApplication::activePopupWidget(), QApplication::activeModalWidget()}) {
    if (widget != nullptr) return widget;
  }
  const QWidgetList windows = QApplication::topLevelWidgets();
  const auto main = std::ranges::find_if(
      windows, [](const QWidget* window) { return window->inherits("QMainWindow"); });
  return main == windows.end() ? nullptr : *main;
}

void work_mouse(QWindow* window, const QJsonObject& request) {
  const QPoint point = window->mapFromGlobal(QPoint(request["x"].toInt(), request["y"].toInt()));
  const auto button = static_cast<Qt::MouseButton>(request["button"].toInt(Qt::LeftButton));
  if (request["do"] == "press") QTest::mousePress(window, button, {}, point);
  if (request["do"] == "move") QTest::mouseMove(window, point);
  if (request["do"] == "release") QTest::mouseRelease(window, button, {}, point);
  if (request["do"] == "double-click") QTest::mouseDClick(window, button, {}, point);
  if (request["do"] == "wheel")
    QTest::wheelEvent(window, point, {0, 120 * request["steps"].toInt()});
}

void work_keys(QWidget& window, const QJsonObject& request) {
  // With no window manager, nothing hands the focus back after a dialog.
  if (!window.isActiveWindow() && window.windowType() != Qt::Popup) {
    window.activateWindow();
    std::ignore = QTest::qWaitForWindowActive(&window);
  }
  if (request["do"] == "keys")
    return QTest::keySequence(window.windowHandle(), QKeySequence(request["keys"].toString()));
  for (const QChar letter : request["text"].toString()) {
    QTest::sendKeyEvent(QTest::Click, window.windowHandle(), Qt::Key_unknown, QString(letter), {});
  }
}

void drop_files(QWindow* window, const QJsonObject& request) {
  QList<QUrl> urls;
  for (const QJsonValue path : request["paths"].toArray())
    urls << QUrl::fromLocalFile(path.toString());
  QMimeData data;
  data.setUrls(urls);
  const QPointF point = window->mapFromGlobal(QPoint(request["x"].toInt(), request["y"].toInt()));
  QDragEnterEvent enter(point, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(window, &enter);
  QDropEvent release(point, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(window, &release);
}

/// The share of the pixels, in the middle half of a part of the screen, that are of a warm colour.
double coloured_share(QScreen& screen, const QJsonArray& rect) {
  const int width = rect[2].toInt() / 2, height = rect[3].toInt() / 2;
  const QImage part =
      screen.grabWindow(0, rect[0].toInt() + width / 2, rect[1].toInt() + height / 2, width, height)
          .toImage();
  int count = 0;
  for (int pixel = 0; pixel < width * height; ++pixel) {
    const QRgb colour = part.pixel(pixel % width, pixel / width);
    count += qGray(colour) > 40 && qRed(colour) > qBlue(colour) ? 1 : 0;
  }
  return 1.0 * count / (width * height);
}

QJsonValue obey(const QJsonObject& request) {
  QWidget* window = front();
  const QString verb = request["do"].toString();
  if (verb == "busy")
    return window == nullptr || !window->isVisible() || window->property("busy").toBool();
  if (verb == "widgets") return visible_widgets();
  if (verb == "layout") return QJsonArray::fromStringList(layout_faults(*window));
  if (verb == "coloured") return coloured_share(*window->screen(), request["rect"].toArray());
  if (verb == "picture") {
    const QRect area = (window->parentWidget() != nullptr ? window->parentWidget() : window)
                           ->window()
                           ->geometry()
                           .united(window->geometry());
    return window->screen()->grabWindow(0).copy(area).save(request["file"].toString());
  }
  if (verb == "resize") {
    window->setGeometry(0, 0, request["width"].toInt(), request["height"].toInt());
  } else if (verb == "close") {
    window->windowHandle()->close();
  } else if (verb == "drop") {
    drop_files(window->windowHandle(), request);
  } else if (verb == "keys" || verb == "type") {
    work_keys(*window, request);
  } else {
    work_mouse(window->windowHandle(), request);
  }
  return true;
}

class Link final : public QObject {
 public:
  explicit Link(int socket) : notifier_(socket, QSocketNotifier::Read) {
    if (!socket_.open(socket, QFile::ReadWrite | QFile::Unbuffered)) qFatal("There is no socket.");
    connect(&notifier_, &QSocketNotifier::activated, this, &Link::serve);
  }

 private:
  void serve() {
    const QByteArray line = socket_.readLine();
    if (line.isEmpty()) std::_Exit(1);  // The script has gone.
    bool answered = false;
    const auto answer = [&](const QJsonValue& value) {
      if (!std::exchange(answered, true))
        socket_.write(QJsonDocument(QJsonArray{value}).toJson(QJsonDocument::Compact) + '\n');
    };
    // A click that opens a dialog returns only when the script has closed that.
    QTimer watch;
    watch.callOnTimeout([&, level = thread()->loopLevel()] {
      if (thread()->loopLevel() > level) answer(true);
    });
    watch.start(20);
    answer(obey(QJsonDocument::fromJson(line).object()));
  }

  QFile socket_;
  QSocketNotifier notifier_;
};

}  // namespace

class RemoteControl : public QGenericPlugin {
  Q_OBJECT
  Q_PLUGIN_METADATA(IID QGenericPluginFactoryInterface_iid FILE "remote_control.json")

 public:
  QObject* create(const QString& /*key*/, const QString& socket) override {
    return new Link(socket.toInt());
  }
};

}  // namespace feldspar::testing

#include "remote_control.moc"
