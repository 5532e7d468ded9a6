#include "ui/pages/queue/queue_panel.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QDesktopServices>
#include <QFileInfo>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>
#include <QTreeView>

#include "recon/io/writers/volume_writer.h"
#include "recon/run/presets.h"
#include "ui/kit/drops.h"
#include "ui/kit/layouts.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/session/models/workspace.h"

namespace feldspar {
namespace {

enum TemplateChoice { own_settings, current_settings };
constexpr int is_preset_role = Qt::UserRole + 1;

}  // namespace

QueuePanel::QueuePanel(Workspace& workspace)
    : workspace_(workspace),
      view_(table_view(
          workspace.queue(),
          "Drop scans or their parent folder here, to reconstruct them one after another.")),
      template_(new QComboBox),
      lend_(new QCheckBox("Lend geometry")),
      folder_(new QLineEdit),
      format_(new QComboBox) {
  view_->setObjectName("queue");
  view_->setSelectionMode(QAbstractItemView::ExtendedSelection);
  view_->setColumnWidth(0, 200);
  view_->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
  view_->setToolTip("A double click opens a volume that is done.");
  auto* controls = hbox(nullptr, {make_buttons()});
  controls->addSpacing(12);
  controls->addLayout(make_settings(), 1);
  vbox(this, {controls, view_}, QMargins(4, 4, 4, 2), 4);

  connect(lend_, &QCheckBox::clicked, this, &QueuePanel::store_settings);
  connect(folder_, &QLineEdit::textChanged, this, &QueuePanel::store_settings);
  connect(format_, &QComboBox::activated, this, &QueuePanel::store_settings);
  connect(&workspace.queue(), &QueueModel::settings_changed, this, &QueuePanel::show_settings);
  show_settings();
  accept_drops(this, [this](const QStringList& paths) { add(paths); });
  connect(view_, &QTreeView::doubleClicked, this, &QueuePanel::open_current);
  connect(&workspace, &Workspace::succeeded, this, &QueuePanel::list_presets);
  list_presets();
}

void QueuePanel::open_current() {
  if (!view_->currentIndex().isValid()) return;
  const QueueItem& item = workspace_.queue().rows().at(view_->currentIndex().row());
  if (item.state != QueueItem::State::done) return workspace_.open(item.scan, OpenAs::scan);
  workspace_.open_written({.file = item.output});
}

void QueuePanel::open_summary() {
  const QueueModel& queue = workspace_.queue();
  if (queue.rowCount() == 0) return;
  const QueueItem& item = queue.rows()[std::max(0, view_->currentIndex().row())];
  const auto folder =
      item.output.empty() ? batch_folder(item.scan, queue.settings()) : item.output.parent_path();
  const QString page = qt_path(folder / "summary.html");
  if (!QFileInfo::exists(page))
    return workspace_.announce("There is no summary yet in " + qt_path(folder));
  QDesktopServices::openUrl(QUrl::fromLocalFile(page));
  workspace_.announce("The summary is " + page);
}

void QueuePanel::list_presets() {
  for (const std::string& name : preset_names()) {
    const QString file = qt_path(preset_file(name));
    const int entry = entry_for(file);
    template_->setItemText(entry, "Preset: " + qt_text(name));
    template_->setItemData(entry, true, is_preset_role);
  }
}

/// The last entry stays the one that asks for a file.
int QueuePanel::entry_for(const QString& file) {
  if (template_->findData(file) < 0)
    template_->insertItem(template_->count() - 1, QFileInfo(file).fileName(), file);
  return template_->findData(file);
}

void QueuePanel::add(const QStringList& paths) {
  std::vector<std::filesystem::path> places;
  for (const QString& path : paths) {
    if (!path.isEmpty()) places.push_back(std_path(remember_folder_of(path)));
  }
  if (!places.empty()) workspace_.enqueue(places);
}

QLayout* QueuePanel::make_buttons() {
  QAction* folder = make_action(
      this, "queue folder", "add", "Folder…", "Add a scan, or every scan within a folder",
      [this] { add({ask_folder(this, "Add a Scan, or a Folder of Scans")}); });
  QAction* files =
      make_action(this, "queue files", "add", "Files…", "Add metadata files or recipes",
                  [this] { add(ask_open_paths(this, "Add Scans")); });
  QAction* remove =
      make_action(this, "unqueue", "remove", "Remove", "Take the selected scans out of the queue",
                  [this] { remove_selected(); });
  QAction* run =
      make_action(this, "start queue", "play", "Start", "Reconstruct every scan that is not done",
                  [this] { workspace_.queue().start(workspace_.scan().recipe()); });
  remove->setEnabled(false);
  remove->setShortcut(QKeySequence::Delete);
  add_context_actions(
      view_, {make_action(this, "open queued", "folder", "Open", {}, [this] { open_current(); }),
              make_action(this, "queue again", "redo", "Reconstruct Again", {},
                          [this] {
                            for (const QModelIndex& index : view_->selectionModel()->selectedRows())
                              workspace_.queue().repeat(index.row());
                          }),
              make_action(this, "queue summary", "file", "Open the Summary", {},
                          [this] { open_summary(); }),
              remove});
  connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, remove,
          [this, remove] { remove->setEnabled(view_->selectionModel()->hasSelection()); });
  const auto enable = [this, run] {
    const QueueModel& queue = workspace_.queue();
    run->setEnabled(!workspace_.runner().busy() &&
                    queue.count(QueueItem::State::done) < queue.rowCount());
  };
  connect(&workspace_, &Workspace::state_changed, this, enable);
  connect(&workspace_.queue(), &QueueModel::rowsInserted, this, enable);
  connect(&workspace_.queue(), &QueueModel::rowsRemoved, this, enable);
  connect(&workspace_.queue(), &QueueModel::dataChanged, this, enable);
  enable();

  auto* row = hbox(nullptr, {}, {}, 3);
  for (QAction* action : {folder, files, remove, run}) row->addWidget(action_button(action));
  return row;
}

QLayout* QueuePanel::make_settings() {
  template_->setObjectName("queue template");
  template_->addItems({"Each scan's own", "As the open scan", "A saved recipe…"});
  template_->setToolTip(
      plain_tip("Filter, corrections and voxel type for every scan. Each keeps its own geometry, "
                "and its own grid if it has one."));
  connect(template_, &QComboBox::activated, this, &QueuePanel::choose_template);

  lend_->setToolTip(plain_tip(
      "Scans that state no distances or pixel pitch take the geometry of these settings. Use it "
      "only if nothing was moved between the scans."));

  folder_->setObjectName("queue output");
  folder_->setPlaceholderText("Beside each scan");
  folder_->setToolTip("Volumes are named after their scans, and no file is replaced.");
  add_browse_button(folder_, [this] { return ask_folder(this, "Folder for the Volumes"); });
  for (const VolumeFormatName& format : volume_format_names()) {
    format_->addItem(qt_text(format.label), qt_text(format.extension));
  }

  format_->setToolTip("Format of the volumes");
  template_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  template_->setMaximumWidth(30 * fontMetrics().averageCharWidth());
  format_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  format_->setMinimumContentsLength(7);
  format_->view()->setMinimumWidth(format_->view()->sizeHintForColumn(0));

  return hbox(
      nullptr,
      {plain_label("Settings"), template_, lend_, plain_label("Save in"), {folder_, 1}, format_});
}

void QueuePanel::choose_template(int index) {
  if (index == template_->count() - 1) {
    const QString file = ask_open_path(this, "Settings for Every Scan", "Recipes (*.toml)");
    template_->setCurrentIndex(file.isEmpty() ? own_settings : entry_for(file));
  }
  if (template_->currentData(is_preset_role).toBool()) lend_->setChecked(true);
  store_settings();
  show_settings();
}

void QueuePanel::remove_selected() {
  for (int row = workspace_.queue().rowCount() - 1; row >= 0; --row) {
    if (view_->selectionModel()->isRowSelected(row)) workspace_.queue().remove(row);
  }
}

void QueuePanel::store_settings() {
  folder_->setModified(false);  // It counts at once, so Undo is the window's.
  workspace_.queue().set_settings({.like_open_scan = template_->currentIndex() == current_settings,
                                   .template_file = std_path(template_->currentData().toString()),
                                   .lend_geometry = lend_->isChecked(),
                                   .folder = std_path(folder_->text().trimmed()),
                                   .extension = format_->currentData().toString().toStdString()});
}

void QueuePanel::show_settings() {
  const BatchSettings& settings = workspace_.queue().settings();
  const QString file = qt_path(settings.template_file);
  if (file.isEmpty()) {
    template_->setCurrentIndex(settings.like_open_scan ? current_settings : own_settings);
  } else {
    template_->setCurrentIndex(entry_for(file));
  }
  lend_->setChecked(settings.lend_geometry);
  lend_->setEnabled(template_->currentIndex() != own_settings);
  format_->setCurrentIndex(format_->findData(qt_text(settings.extension)));
  const QSignalBlocker quiet(folder_);
  if (folder_->text().trimmed() != qt_path(settings.folder))
    folder_->setText(qt_path(settings.folder));
}

}  // namespace feldspar
