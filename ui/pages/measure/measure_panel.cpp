#include "ui/pages/measure/measure_panel.h"

#include <QHeaderView>
#include <QInputDialog>
#include <QLabel>
#include <QToolBar>
#include <QToolButton>
#include <QTreeView>

#include "ui/kit/layouts.h"
#include "ui/kit/number_text.h"
#include "ui/kit/panel_parts.h"
#include "ui/kit/plot_widget.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets.h"
#include "ui/pages/measure/measure_tool.h"
#include "ui/pages/measure/measurements_model.h"
#include "ui/pages/quality/curves.h"
#include "ui/viewer/actions.h"
#include "ui/viewer/slices/slice_view.h"
#include "ui/viewer/volume_viewer.h"

namespace feldspar {
namespace {

/// In the order of Shape.
constexpr std::array instructions{
    "Distance: drag from one end to the other", "Angle: click an end, the vertex and the other end",
    "Line profile: drag along the line", "Round region: drag from its centre outward",
    "Rectangular region: drag from corner to corner"};

QString details_of(const MeasuredRow& row, const QString& unit) {
  if (!row.problem.isEmpty()) return row.problem;
  const Reading& reading = row.reading;
  const Statistics& values = reading.values;
  QStringList lines;
  if (reading.length_mm && row.measurement.shape == Shape::circle) {
    lines << QObject::tr("Diameter %1 mm").arg(value_text(*reading.length_mm));
  }
  if (reading.area_mm2) {
    lines << QObject::tr("Area %1 mm², %2 voxels")
                 .arg(value_text(*reading.area_mm2))
                 .arg(values.count());
  }
  if (values.count() > 0) {
    lines << QObject::tr("Mean %1 %2").arg(value_text(values.mean()), unit)
          << QObject::tr("Deviation %1 %2").arg(value_text(values.deviation()), unit)
          << QObject::tr("From %1 to %2")
                 .arg(value_text(values.minimum()), value_text(values.maximum()));
  }
  return lines.join('\n');
}

}  // namespace

MeasurePanel::MeasurePanel(MeasurementsModel& model, VolumeViewer& viewer)
    : model_(model),
      viewer_(viewer),
      tool_(std::make_shared<MeasureTool>(model)),
      hint_(wrapping(muted_label())),
      table_(table_view(model)),
      details_(wrapping(plain_label())),
      plot_(new PlotWidget) {
  table_->setObjectName("measurements");
  table_->setToolTip(tr("Click to go to its slice; double-click to rename"));
  table_->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);

  table_->setMinimumHeight(4 * fontMetrics().height() + 36);
  table_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);

  details_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  plot_->setObjectName("profile");
  plot_->setMinimumHeight(150);
  role_ =
      choice_box("role", {tr("Nothing"), tr("Signal"), tr("Background")},
                 tr("The Quality page takes SNR from the signal, and CNR from both"),
                 [this](int role) { model_.set_role(model_.selected(), static_cast<Role>(role)); });

  auto* content = new QWidget;
  // A form layout would give the table less than its least height, and paint the rest over it.
  auto* column = vbox(content, {make_tools(), hint_, {table_, 1}}, QMargins(10, 4, 10, 10));
  form_ = new QFormLayout;
  column->addLayout(form_);
  add_actions();
  form_->addRow(details_);
  form_->addRow(tr("Use as"), role_);
  form_->addRow(plot_);
  fill_scrolling(*this, content);

  for (const SliceKind kind : slice_kinds) {
    SliceView* view = &viewer.slice_view(kind);
    view->add_tool(tool_);
    connect(&model, &MeasurementsModel::changed, view, qOverload<>(&QWidget::update));
    connect(tool_.get(), &MeasureTool::armed_changed, view, qOverload<>(&QWidget::update));
  }
  viewer.set_marks([&model] {
    std::vector<PictureMark> marks;
    for (const MeasuredRow& row : model.rows()) {
      marks.push_back({outline_of(row.measurement), row.measurement.axes,
                       qt_text(row.measurement.name) + '\n' + model.text_of(row)});
    }
    return marks;
  });
  connect(&model, &MeasurementsModel::changed, this, &MeasurePanel::show_selected);
  connect(tool_.get(), &MeasureTool::armed_changed, this, &MeasurePanel::show_selected);
  connect(table_, &QTreeView::clicked, this,
          [this](const QModelIndex& index) { go_to(index.row()); });
  connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex& index) {
            if (table_->hasFocus()) model_.select(index.row());
          });
  show_selected();
}

QWidget* MeasurePanel::make_tools() {
  auto* bar = new QToolBar;
  bar->setIconSize({22, 22});
  for (std::size_t index = 0; index < shape_names.size(); ++index) {
    const auto shape = static_cast<Shape>(index);
    QAction* action =
        add_tool_action(*bar, "measure-" + qt_text(shape_names[index]), tr(instructions[index]));
    action->setCheckable(true);
    connect(action, &QAction::triggered, this, [this, shape](bool on) {
      tool_->arm(on ? std::optional(shape) : std::nullopt);
      if (!on) return;
      Q_EMIT viewer_wanted();
      viewer_.slice_view(SliceKind::axial).setFocus();
    });
    connect(tool_.get(), &MeasureTool::armed_changed, action,
            [this, action, shape] { action->setChecked(tool_->armed() == shape); });
  }
  return bar;
}

void MeasurePanel::add_actions() {
  QAction* calibrate = make_action(this, "calibrate", {}, tr("Calibrate…"),
                                   tr("Correct the voxel size by this measurement's true length"),
                                   [this] { ask_for_length(); });
  QAction* save =
      make_action(this, "export measurements", "export", tr("CSV…"),
                  tr("Export all measurements; profiles go into a second file"), [this] {
                    const QString path = ask_save_path(this, tr("Export measurements"),
                                                       "measurements.csv", "CSV (*.csv)");
                    if (!path.isEmpty()) model_.export_csv(std_path(path));
                  });
  QAction* remove =
      make_action(this, "remove measurement", "remove", tr("Remove"), tr("Remove (Delete)"),
                  [this] { model_.remove(model_.selected()); });
  remove->setShortcut(QKeySequence::Delete);
  add_context_actions(table_,
                      {rename_action(table_, "rename measurement"), calibrate, save, remove});
  auto* row =
      hbox(nullptr, {action_button(calibrate), action_button(save), spring, icon_button(remove)});
  form_->addRow(row);

  const auto enable = [this, calibrate, save, remove] {
    const int selected = model_.selected();
    calibrate->setEnabled(selected >= 0 && model_.rows()[selected].reading.length_mm);
    save->setEnabled(model_.rowCount() > 0);
    remove->setEnabled(selected >= 0);
  };
  connect(&model_, &MeasurementsModel::changed, this, enable);
  enable();
}

void MeasurePanel::show_selected() {
  setEnabled(static_cast<bool>(model_.volume()));
  const std::optional<Shape> armed = tool_->armed();
  hint_->setText(armed ? tr("%1. Esc cancels.").arg(tr(instructions[static_cast<int>(*armed)]))
                       : tr("Choose a tool and draw on a slice. Drag a dot to move it."));
  const MeasuredRow* row = model_.selected() < 0 ? nullptr : &model_.rows()[model_.selected()];
  if (table_->currentIndex().row() != model_.selected()) {
    table_->setCurrentIndex(model_.index(model_.selected(), 0));
  }
  form_->setRowVisible(role_, row && is_region(row->measurement.shape));
  form_->setRowVisible(plot_, row && row->measurement.shape == Shape::profile);
  if (!row) return details_->clear();
  role_->setCurrentIndex(static_cast<int>(row->measurement.role));
  if (!row->read) return;
  const QString unit = qt_text(model_.volume().unit());
  details_->setText(details_of(*row, unit));
  plot_->set_labels(tr("Distance (mm)"), unit);
  plot_->set_series({{.points = qt_points(row->reading.profile)}});
}

void MeasurePanel::go_to(int row) {
  const Measurement measurement = model_.rows().at(row).measurement;
  model_.select(row);
  const Rotation alignment = viewer_.model().view().alignment;
  viewer_.model().show_plane(alignment(measurement.axes), alignment(measurement.points[0]));
  Q_EMIT viewer_wanted();
}

void MeasurePanel::ask_for_length() {
  const int row = model_.selected();
  const VolumeSource volume = model_.volume();
  const double measured_mm = model_.rows().at(row).reading.length_mm.value_or(0);
  bool accepted = false;
  const double true_mm = QInputDialog::getDouble(
      this, tr("Calibrate the voxel size"),
      tr("This measures %1 mm. A calibrated copy of the result will be added.\nTrue length in mm:")
          .arg(value_text(measured_mm)),
      measured_mm, 1e-6, 1e6, decimals_for(measured_mm * 1e-4), &accepted);
  // A reconstruction may have finished behind the dialog.
  if (accepted && volume == model_.volume()) model_.calibrate(row, true_mm);
}

}  // namespace feldspar
