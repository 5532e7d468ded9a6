#include "ui/window/help.h"

#include <QDesktopServices>
#include <QDir>
#include <QListWidget>
#include <QMenu>
#include <QMenuBar>
#include <QTextBlock>
#include <QTextBrowser>

#include "ui/kit/layouts.h"
#include "ui/kit/widgets.h"
#include "ui/window/main_window.h"

namespace feldspar {
namespace {

constexpr int widest_picture = 720;

/// A heading's name in links, as Markdown's readers make it.
QString anchor_of(const QString& heading) {
  static const QRegularExpression punctuation(R"([^\w -])");
  return heading.toLower().remove(punctuation).replace(' ', '-');
}

class ManualView final : public QTextBrowser {
 public:
  ManualView() { document()->setDocumentMargin(18); }

 private:
  QVariant loadResource(int type, const QUrl& name) override {
    QVariant loaded = QTextBrowser::loadResource(type, name);
    if (type != QTextDocument::ImageResource) return loaded;
    const QImage picture = QImage::fromData(loaded.toByteArray());
    return picture.width() > widest_picture
               ? picture.scaledToWidth(widest_picture, Qt::SmoothTransformation)
               : picture;
  }

  void doSetSource(const QUrl& name, QTextDocument::ResourceType /*type*/) override {
    const QUrl page = source().resolved(name);
    if (page.scheme() != "qrc") {
      QDesktopServices::openUrl(page);
      return;
    }
    QTextBrowser::doSetSource(page.adjusted(QUrl::RemoveFragment), QTextDocument::MarkdownResource);
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
      if (block.blockFormat().headingLevel() == 0 || anchor_of(block.text()) != page.fragment())
        continue;
      moveCursor(QTextCursor::End);
      setTextCursor(QTextCursor(block));
    }
  }
};

QWidget* own_window(QWidget& parent, const char* name, const QString& title, QSize size) {
  delete parent.findChild<QWidget*>(name);
  QWidget* window = named(new QWidget(&parent, Qt::Window), name);
  window->setAttribute(Qt::WA_DeleteOnClose);
  window->setWindowTitle(title + " – Feldspar");
  window->resize(size.boundedTo(parent.size()));
  QAction* close = make_action(window, "close help", {}, {}, {}, [window] { window->close(); });
  close->setShortcut(Qt::Key_Escape);
  window->addAction(close);
  return window;
}

QString keys_table(const QString& title, const QList<std::pair<QString, QString>>& rows) {
  QString html = "<h3>" + title.toHtmlEscaped() + "</h3><table>";
  for (const auto& [keys, effect] : rows)
    html += "<tr><td width=230><b>" + keys.toHtmlEscaped() + "</b></td><td>" +
            effect.toHtmlEscaped() + "</td></tr>";
  return rows.empty() ? QString() : html + "</table>";
}

}  // namespace

void show_manual(MainWindow& window) {
  QWidget* manual = own_window(window, "manual", "Manual", {1060, 800});
  auto* view = named(new ManualView, "manual page");
  auto* contents = named(new QListWidget, "manual contents");
  contents->setFixedWidth(230);
  contents->setSpacing(2);
  contents->setWordWrap(true);
  contents->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  QStringList pages =
      QStringList{"README.md",       "walkthrough.md", "blurred-volume.md", "porosity.md",
                  "slow-machine.md", "workstation.md", "viewer.md",         "projects.md",
                  "unattended.md",   "quality.md"} +
      QDir(":/manual").entryList({"*.md"});
  pages.removeDuplicates();
  // These are for programmers.
  for (const char* page : {"architecture.md", "building.md", "library.md", "windows.md"})
    pages.removeAll(page);
  for (const QString& page : pages) {
    QFile file(":/manual/" + page);
    if (file.open(QFile::ReadOnly))
      contents->addItem(QString::fromUtf8(file.readLine()).remove('#').trimmed());
  }
  QObject::connect(contents, &QListWidget::currentRowChanged, view, [view, pages](int row) {
    view->setSource(QUrl("qrc:/manual/" + pages.value(row)));
  });
  contents->setCurrentRow(0);
  hbox(manual, {contents, {view, 1}});
  manual->show();
}

void show_keys(MainWindow& window) {
  QString html = keys_table("In a slice", {{"Click or drag", "Move the crosshair"},
                                           {"Wheel, ↑ ↓, Page Up and Down", "Change slice"},
                                           {"Ctrl and wheel, + and −", "Zoom"},
                                           {"Middle button, Shift and drag", "Pan"},
                                           {"Drag with the right button", "Contrast"},
                                           {"A", "Automatic contrast"},
                                           {"Home", "Centre the crosshair"}});
  html += keys_table(
      "In 3D",
      {{"Drag", "Turn"}, {"Wheel, + and −", "Zoom"}, {"Middle button, Shift and drag", "Pan"}});
  html += keys_table(
      "In any view",
      {{"F", "Fit"}, {"Double click", "Show it alone, or all again"}, {"Right click", "Menu"}});
  html +=
      keys_table("In a list", {{"F2", "Rename"}, {"Delete", "Remove"}, {"Right click", "Menu"}});
  for (const QAction* title : window.menuBar()->actions()) {
    QList<std::pair<QString, QString>> rows;
    for (const QAction* action : title->menu()->actions()) {
      if (!action->shortcut().isEmpty())
        rows.emplace_back(
            action->shortcut().toString(QKeySequence::NativeText),
            title->text() == "&Edit" ? action->iconText() : action->text().remove('&').remove("…"));
    }
    html += keys_table(title->text().remove('&'), rows);
  }
  QWidget* keys = own_window(window, "keys", "Mouse and Keys", {560, 760});
  auto* view = named(new QTextBrowser, "list of keys");
  view->document()->setDocumentMargin(14);
  view->setHtml(html);
  hbox(keys, {view});
  keys->show();
}

}  // namespace feldspar
