#include "ui/pages/quality/figures_model.h"

#include <QLocale>
#include <QSettings>

#include "recon/base/text.h"
#include "ui/kit/number_text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/kit/undo_history.h"

namespace feldspar {
namespace {

QString settings_key(const MetricSpec& spec, const char* bound) {
  return "quality/limits/" + qt_text(spec.name) + '/' + bound;
}

std::optional<double> stored_bound(const MetricSpec& spec, const char* bound) {
  return parse_number(QSettings().value(settings_key(spec, bound)).toString().toStdString());
}

QString bound_text(std::optional<double> bound, QLocale locale) {
  locale.setNumberOptions(QLocale::OmitGroupSeparator);
  return bound ? locale.toString(*bound, 'f', QLocale::FloatingPointShortest) : QString();
}

}  // namespace

FiguresModel::FiguresModel(UndoHistory& history)
    : TableModel({"Figure", "Value", "At least", "At most"}), history_(history) {
  for (const MetricSpec& spec : metric_table) {
    append_row(
        {.spec = spec, .limit = {stored_bound(spec, "minimum"), stored_bound(spec, "maximum")}});
  }
}

void FiguresModel::set_values(const std::optional<MetricValues>& values,
                              const std::string& value_unit) {
  value_unit_ = value_unit;
  assessed_ = values.has_value();
  for (int row = 0; row < rowCount(); ++row) {
    FigureRow figure = rows()[row];
    figure.value = values ? (*values)[figure.spec.metric] : std::nullopt;
    replace_row(row, figure);
  }
}

Limits FiguresModel::limits() const {
  Limits all;
  for (const FigureRow& row : rows()) all[row.spec.metric] = row.limit;
  return all;
}

void FiguresModel::set_limits(const Limits& limits) {
  const Limits before = this->limits();
  if (limits == before) return;
  store(limits);
  history_.record({"Limits", [=, this] { store(before); }, [=, this] { store(limits); }});
}

void FiguresModel::store(const Limits& limits) {
  QSettings settings;
  for (int row = 0; row < rowCount(); ++row) {
    FigureRow figure = rows()[row];
    figure.limit = limits[figure.spec.metric];
    settings.setValue(settings_key(figure.spec, "minimum"),
                      bound_text(figure.limit.minimum, QLocale::c()));
    settings.setValue(settings_key(figure.spec, "maximum"),
                      bound_text(figure.limit.maximum, QLocale::c()));
    replace_row(row, figure);
  }
}

Qt::ItemFlags FiguresModel::flags(const QModelIndex& index) const {
  const bool bound = index.column() == minimum_column || index.column() == maximum_column;
  return TableModel::flags(index).setFlag(Qt::ItemIsEditable, bound);
}

bool FiguresModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  if (role != Qt::EditRole || !(flags(index) & Qt::ItemIsEditable)) return false;
  const QString text = value.toString().trimmed();
  const std::optional<double> number = parse_number(text.toStdString());
  Limits all = limits();
  Limit& limit = all[rows().at(index.row()).spec.metric];
  (index.column() == minimum_column ? limit.minimum : limit.maximum) = number;
  const bool crossed = limit.minimum && limit.maximum && *limit.minimum > *limit.maximum;
  if (crossed || (!number && !text.isEmpty())) return false;
  set_limits(all);
  return true;
}

QVariant FiguresModel::cell(const FigureRow& row, int column, int role) const {
  const Judgement judgement = assessed_ ? row.limit.judge(row.value) : Judgement::no_limit;
  if (role == Qt::ToolTipRole) {
    const bool bound = column == minimum_column || column == maximum_column;
    return bound ? tr("Click and type a limit; empty means none")
                 : plain_tip(qt_text(row.spec.help));
  }
  if (role == Qt::DecorationRole && column == value_column && judgement != Judgement::no_limit) {
    return judgement == Judgement::pass ? icon("done", Tone::good) : icon("error", Tone::error);
  }
  if (role == Qt::AccessibleDescriptionRole) return qt_text(judgement_name(judgement));
  if (role != Qt::DisplayRole && role != Qt::EditRole) return {};
  switch (column) {
    case name_column: return qt_text(row.spec.label);
    case value_column:
      return row.value ? value_text(*row.value) + ' ' + qt_text(row.spec.unit_for(value_unit_))
                       : QString("–");

    default:
      return bound_text(column == minimum_column ? row.limit.minimum : row.limit.maximum,
                        QLocale());
  }
}

}  // namespace feldspar
