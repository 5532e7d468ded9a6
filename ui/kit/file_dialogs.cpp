#include "ui/kit/file_dialogs.h"

#include <QAbstractFileIconProvider>
#include <QFileDialog>
#include <QHeaderView>
#include <QSettings>
#include <QSplitter>
#include <QStandardPaths>
#include <QTreeView>

#include "ui/kit/theme.h"

namespace feldspar {
namespace {

class PlainIcons final : public QAbstractFileIconProvider {
 public:
  QIcon icon(IconType type) const override { return type == File ? file_ : folder_; }
  QIcon icon(const QFileInfo& entry) const override { return entry.isDir() ? folder_ : file_; }
  /// Telling the type by a file's contents takes minutes in a folder of projections on a share.
  QString type(const QFileInfo& entry) const override {
    return entry.isDir() ? "Folder" : entry.suffix().toUpper();
  }

 private:
  QIcon file_ = feldspar::icon("file", Tone::muted),
        folder_ = feldspar::icon("folder", Tone::accent);
};

QStringList recent_folders() { return QSettings().value("folders").toStringList(); }

QList<QUrl> places() {
  QStringList folders{QDir::homePath()};
  for (const auto kind : {QStandardPaths::DesktopLocation, QStandardPaths::DocumentsLocation})
    folders << QStandardPaths::writableLocation(kind);
  folders << "/media" << "/run/media" << "/mnt";
  folders.removeIf([](const QString& folder) { return !QFileInfo::exists(folder); });
  folders << recent_folders();
  folders.removeDuplicates();
  QList<QUrl> urls{QUrl("file:")};
  for (const QString& folder : folders) urls << QUrl::fromLocalFile(folder);
  return urls;
}

class Dialog final : public QFileDialog {
 public:
  Dialog(QWidget* parent, const QString& title, const QString& filter, const QString& start,
         FileMode mode)
      : QFileDialog(parent, title, start.isEmpty() ? last_folder() : start, filter) {
    setFileMode(mode);
    setViewMode(Detail);
    // The dialog's thread uses them for as long as it runs.
    static auto* const icons = new PlainIcons;
    setIconProvider(icons);
    setSidebarUrls(places());
    setSizeGripEnabled(false);
    resize(900, 560);
    if (auto* splitter = findChild<QSplitter*>()) splitter->setSizes({170, 700});
    if (const auto* list = findChild<QTreeView*>()) {
      list->header()->setStretchLastSection(false);
      list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
      list->header()->resizeSection(3, 160);
    }
  }

  QStringList ask() {
    if (exec() != Accepted) return {};
    remember_folder_of(selectedFiles().value(0));
    return selectedFiles();
  }
};

}  // namespace

QString ask_open_path(QWidget* parent, const QString& title, const QString& filter,
                      const QString& start) {
  return Dialog(parent, title, filter, start, QFileDialog::ExistingFile).ask().value(0);
}

QStringList ask_open_paths(QWidget* parent, const QString& title, const QString& start) {
  return Dialog(parent, title, {}, start, QFileDialog::ExistingFiles).ask();
}

QString ask_folder(QWidget* parent, const QString& title) {
  return Dialog(parent, title, {}, {}, QFileDialog::Directory).ask().value(0);
}

QString ask_save_path(QWidget* parent, const QString& title, const QString& suggestion,
                      const QString& filter, Replacing replacing) {
  Dialog dialog(parent, title, filter, {}, QFileDialog::AnyFile);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setOption(QFileDialog::DontConfirmOverwrite, replacing == Replacing::unasked);
  dialog.setDefaultSuffix(QFileInfo(suggestion).suffix());
  dialog.selectFile(suggestion);
  QString file = dialog.ask().value(0);
  const QString ending = '.' + dialog.defaultSuffix();
  // The dialog takes the end of "part v1.2" for a suffix.
  const bool one_kind = filter.count('*') == 1;
  if (file.isEmpty() || !one_kind || file.endsWith(ending, Qt::CaseInsensitive)) return file;
  if (!QFileInfo::exists(file + ending)) return file + ending;
  return ask_save_path(parent, title, file + ending, filter, replacing);
}

QString last_folder() { return QSettings().value("folder", QDir::homePath()).toString(); }

QString remember_folder_of(const QString& path) {
  if (path.isEmpty()) return path;
  const QString folder = QFileInfo(path).absolutePath();
  QStringList folders = recent_folders();
  folders.prepend(folder);
  folders.removeDuplicates();
  QSettings().setValue("folder", folder);
  QSettings().setValue("folders", folders.mid(0, 6));
  return path;
}

}  // namespace feldspar
