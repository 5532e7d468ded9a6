#pragma once

#include <QAbstractTableModel>
#include <QColor>
#include <QTreeView>

#include "recon/diagnostics/report/compare.h"

namespace feldspar {

/// Rows of finished text. Figures are aligned right, and one column may have a bar behind it.
class FigureModel : public QAbstractTableModel {
 public:
  static constexpr int bar_role = Qt::UserRole;  ///< The bar's length, from 0 to 1.

  struct Row {
    QStringList cells;
    QString tip;
    QColor colour;
    double bar = 0;
  };
  struct Table {
    QStringList headings;
    QStringList heading_tips;
    QString alignment;  ///< An l or an r for each column.
    int bar_column = -1;
    std::vector<Row> rows;
  };

  using QAbstractTableModel::QAbstractTableModel;

  /// Keeps the selection and the scroll position if only figures change.
  void set(Table table);
  const Table& table() const { return table_; }

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  QVariant data(const QModelIndex& index, int role) const override;

 private:
  QVariant alignment(int column) const;

  Table table_;
};

FigureModel::Table stage_table(const RunReport& report);
FigureModel::Table comparison_table(const Comparison& comparison);
FigureModel::Table difference_table(const Comparison& comparison);

class FigureTable : public QTreeView {
 public:
  FigureTable();

  /// Columns with no figure in them are hidden.
  void set(FigureModel::Table table);

 private:
  FigureModel* model_;
};

}  // namespace feldspar
