#include "ui/pages/profiler/figure_table.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>
#include <algorithm>

#include "recon/diagnostics/report/report_text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/pages/profiler/stage_colour.h"

namespace feldspar {
namespace {

class BarDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    const double length = std::clamp(index.data(FigureModel::bar_role).toDouble(), 0.0, 1.0);
    if (length == 0) return;
    QRectF bar = option.rect.adjusted(2, 2, -2, -2);
    bar.setWidth(bar.width() * length);
    auto colour = index.siblingAtColumn(0).data(Qt::DecorationRole).value<QColor>();
    colour.setAlphaF(0.4F);
    painter->fillRect(bar, colour);
  }

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    return QStyledItemDelegate::sizeHint(option, index) + QSize(8, 0);
  }
};

}  // namespace

void FigureModel::set(Table table) {
  const bool same_shape =
      table.headings == table_.headings && table.rows.size() == table_.rows.size();
  if (!same_shape) beginResetModel();
  table_ = std::move(table);
  if (!same_shape) {
    endResetModel();
  } else if (rowCount() > 0) {
    Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
  }
}

int FigureModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(table_.rows.size());
}

int FigureModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(table_.headings.size());
}

QVariant FigureModel::alignment(int column) const {
  const bool right = column < table_.alignment.size() && table_.alignment[column] == 'r';
  return QVariant::fromValue(Qt::AlignVCenter | (right ? Qt::AlignRight : Qt::AlignLeft));
}

QVariant FigureModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal) return {};
  if (role == Qt::DisplayRole) return table_.headings.value(section);
  if (role == Qt::ToolTipRole) return plain_tip(table_.heading_tips.value(section));
  return role == Qt::TextAlignmentRole ? alignment(section) : QVariant();
}

QVariant FigureModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Row& row = table_.rows.at(index.row());
  switch (role) {
    case Qt::DisplayRole: return row.cells.value(index.column());
    case Qt::ToolTipRole: return plain_tip(row.tip);
    case Qt::TextAlignmentRole: return alignment(index.column());
    case Qt::DecorationRole:
      return index.column() == 0 && row.colour.isValid() ? QVariant(row.colour) : QVariant();
    case bar_role: return index.column() == table_.bar_column ? row.bar : 0.0;
    default: return {};
  }
}

FigureModel::Table stage_table(const RunReport& report) {
  FigureModel::Table table{
      .headings = qt_texts(stage_headings()),
      .heading_tips =
          {"", "", "Time at work. Stages overlap, so these add up to more than the run.",
           "The part of the run in which the others waited for this stage.",
           "Bytes, pixels or voxel updates in a second of work.",
           "Against what Test and Measure in the Machine panel got out of this machine.",
           "The buffers that this stage works in.", "The buffers that this stage works in."},
      .alignment = "lrrrrrrr",
      .bar_column = 3};
  for (const StageRow& row : stage_rows(report)) {
    table.rows.push_back(
        {qt_texts(stage_cells(row)), qt_text(row.detail), stage_colour(row.stage), row.wall_share});
  }
  return table;
}

FigureModel::Table comparison_table(const Comparison& comparison) {
  FigureModel::Table table{.headings = qt_texts(comparison_headings(comparison)),
                           .alignment = "lrrrrr",
                           .bar_column = 4};
  double largest_s = 1e-9;
  for (const StagePair& pair : comparison.stages)
    largest_s = std::max(largest_s, std::abs(pair.loss_s()));
  for (const StagePair& pair : comparison.stages) {
    table.rows.push_back({.cells = qt_texts(comparison_cells(comparison, pair)),
                          .colour = stage_colour(pair.stage),
                          .bar = std::abs(pair.loss_s()) / largest_s});
  }
  table.rows.push_back({qt_texts(comparison_cells(comparison, comparison.wall))});
  return table;
}

FigureModel::Table difference_table(const Comparison& comparison) {
  FigureModel::Table table{.headings = {"Difference", "A", "B"}};
  for (const auto& [label, a, b] : comparison.differences)
    table.rows.push_back({qt_texts({label, a, b})});
  if (table.rows.empty()) table.rows.push_back({{"The machines and the jobs are alike."}});
  return table;
}

FigureTable::FigureTable() : model_(new FigureModel(this)) {
  setModel(model_);
  setItemDelegate(new BarDelegate(this));
  setRootIsDecorated(false);
  setUniformRowHeights(true);
  setAlternatingRowColors(true);
  setIconSize({10, 10});
  setMinimumHeight(50);
  header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  header()->setStretchLastSection(false);
}

void FigureTable::set(FigureModel::Table table) {
  model_->set(std::move(table));
  for (int column = 0; column < model_->columnCount(); ++column) {
    setColumnHidden(column,
                    std::ranges::all_of(model_->table().rows, [&](const FigureModel::Row& row) {
                      return row.cells.value(column).isEmpty();
                    }));
  }
}

}  // namespace feldspar
