#include "ui/pages/queue/queue_panel.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>
#include <QTreeView>

#include "recon/io/writers/volume_writer.h"
#include "ui/kit/drops.h"
#include "ui/kit/layouts.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/session/models/workspace.h"

namespace feldspar {
namespace {

enum TemplateChoice { own_settings, current_settings, saved_recipe };

}  // namespace

QueuePanel::QueuePanel(Workspace& workspace)
    : workspace_(workspace),
      view_(
          table_view(workspace.queue(), "Drop scans here, to reconstruct them one after another.")),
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
  connect(view_, &QTreeView::doubleClicked, this, [this](const QModelIndex& index) {
    const QueueItem& item = workspace_.queue().rows().at(index.row());
    if (item.state != QueueItem::State::done) return workspace_.open(item.scan, OpenAs::scan);
    workspace_.open_written({.file = item.output});
  });
}

void QueuePanel::add(const QStringList& paths) {
  for (const QString& path : paths) {
    if (!path.isEmpty()) workspace_.queue().add({.scan = std_path(remember_folder_of(path))});
  }
}

QLayout* QueuePanel::make_buttons() {
  QAction* folder =
      make_action(this, "queue folder", "add", "Folder…", "Add a folder of projections", [this] {
        add({QFileDialog::getExistingDirectory(this, "Add a Scan Folder", last_folder())});
      });
  QAction* files =
      make_action(this, "queue files", "add", "Files…", "Add metadata files or recipes",
                  [this] { add(QFileDialog::getOpenFileNames(this, "Add Scans", last_folder())); });
  QAction* remove =
      make_action(this, "unqueue", "remove", "Remove", "Take the selected scans out of the queue",
                  [this] { remove_selected(); });
  QAction* run =
      make_action(this, "start queue", "play", "Start", "Reconstruct every scan that is not done",
                  [this] { workspace_.queue().start(workspace_.scan().recipe()); });
  remove->setEnabled(false);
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
  enable();

  auto* row = hbox(nullptr, {}, {}, 3);
  for (QAction* action : {folder, files, remove, run}) row->addWidget(action_button(action));
  return row;
}

QLayout* QueuePanel::make_settings() {
  template_->setObjectName("queue template");
  template_->addItems({"Each scan's own", "As on the left", "A saved recipe…"});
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
  add_browse_button(folder_, [this] {
    return QFileDialog::getExistingDirectory(this, "Folder for the Volumes", last_folder());
  });
  for (const VolumeFormatName& format : volume_format_names()) {
    format_->addItem(qt_text(format.label), qt_text(format.extension));
  }

  format_->setToolTip("Format of the volumes");
  for (QComboBox* box : {template_, format_}) {
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(box == format_ ? 7 : 10);
  }
  format_->view()->setMinimumWidth(format_->view()->sizeHintForColumn(0));

  return hbox(
      nullptr,
      {plain_label("Settings"), template_, lend_, plain_label("Save in"), {folder_, 1}, format_});
}

void QueuePanel::choose_template(int index) {
  if (index == saved_recipe) {
    const QString file = QFileDialog::getOpenFileName(this, "Settings for Every Scan",
                                                      last_folder(), "Recipes (*.toml)");
    if (!file.isEmpty()) template_->addItem(QFileInfo(file).fileName(), file);
    template_->setCurrentIndex(file.isEmpty() ? own_settings : template_->count() - 1);
  }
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
    if (template_->findData(file) < 0) template_->addItem(QFileInfo(file).fileName(), file);
    template_->setCurrentIndex(template_->findData(file));
  }
  lend_->setChecked(settings.lend_geometry);
  lend_->setEnabled(template_->currentIndex() != own_settings);
  format_->setCurrentIndex(format_->findData(qt_text(settings.extension)));
  const QSignalBlocker quiet(folder_);
  if (folder_->text().trimmed() != qt_path(settings.folder))
    folder_->setText(qt_path(settings.folder));
}

}  // namespace feldspar
