#include "ui/pages/scan/option_field.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFileInfo>
#include <QGridLayout>
#include <QLineEdit>
#include <QToolButton>
#include <QWheelEvent>

#include "recon/base/error.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/value_box.h"
#include "ui/kit/widgets.h"
#include "ui/pages/scan/provenance_badge.h"
#include "ui/session/models/wording.h"

namespace feldspar {
namespace {

/// Lets the wheel scroll the form unless it has the focus.
class ChoiceBox final : public QComboBox {
  void wheelEvent(QWheelEvent* event) override {
    if (hasFocus()) return QComboBox::wheelEvent(event);
    event->ignore();
  }
};

bool is_file(const OptionSpec& spec) {
  return spec.type == OptionType::path || spec.type == OptionType::paths;
}

bool has_steps(const OptionSpec& spec) {
  return spec.count == 1 && (spec.type == OptionType::number || spec.type == OptionType::integer);
}

bool has_badge(const OptionSpec& spec) {
  const bool long_text = spec.type == OptionType::path || spec.type == OptionType::paths ||
                         spec.type == OptionType::text;
  return (spec.per_scan || spec.group == "corrections") && !long_text && spec.count < 3;
}

QString tip_for(const OptionSpec& spec) {
  QString tip = in_window_words(qt_text(spec.help));
  if (spec.allows_auto) tip += " Type auto to have it estimated.";
  if (has_steps(spec)) tip += " Up and Down change it in small steps, Page Up and Down in large.";
  return plain_tip(tip);
}

}  // namespace

OptionField::OptionField(ScanModel& model, const OptionSpec& spec, QGridLayout& grid)
    : QObject(&grid),
      model_(model),
      spec_(spec),
      button_(new QToolButton),
      refusal_(wrapping(plain_label())) {
  QWidget* editor = spec.type == OptionType::boolean  ? make_check_box()
                    : spec.type == OptionType::choice ? make_combo_box()
                    : is_file(spec)                   ? make_file_button()
                                                      : make_value_box();
  editor_ = editor;
  editor->setObjectName(qt_text(spec.name));
  editor->setAccessibleName(qt_text(spec.label));
  editor->setToolTip(tip_for(spec));
  QLabel* label = plain_label(qt_text(spec.label));
  label->setToolTip(editor->toolTip());
  label->setWordWrap(true);
  label->setFixedWidth(label->fontMetrics().horizontalAdvance("Source to detector") + 4);

  button_->setObjectName(editor->objectName() + " button");
  button_->setAutoRaise(true);
  button_->setFocusPolicy(Qt::NoFocus);
  button_->setFixedSize(20, 20);
  connect(button_, &QToolButton::clicked, this,
          [this] { set(state_.changed ? OptionValue{} : std::string("auto")); });
  refusal_->setObjectName(editor->objectName() + " refusal");
  refusal_->setForegroundRole(QPalette::BrightText);

  int row = grid.rowCount();
  grid.addWidget(label, row, 0);
  // Coordinates need the whole width, and so a line under their label.
  if (spec.name == "origin" || spec.name == "axes") {
    grid.addWidget(editor, ++row, 0, 1, 3);
  } else {
    grid.addWidget(editor, row, 1, 1, has_badge(spec) ? 1 : 2);
  }
  if (has_badge(spec)) {
    badge_ = new ProvenanceBadge;
    badge_->setObjectName(editor->objectName() + " badge");
    grid.addWidget(badge_, row, 2);
  }
  grid.addWidget(button_, row, 3);
  grid.addWidget(refusal_, row + 1, 0, 1, 4);
  refusal_->hide();

  connect(&model, &ScanModel::options_changed, refusal_, &QWidget::hide);
  connect(&model, &ScanModel::options_changed, this, &OptionField::refresh);
  connect(&model, &ScanModel::plan_changed, this, &OptionField::refresh);
  refresh();
}

QWidget* OptionField::make_check_box() {
  auto* box = new QCheckBox;
  connect(box, &QCheckBox::clicked, this, [this](bool checked) { set(checked); });
  show_state_ = [this, box] { box->setChecked(state_.value == OptionValue(true)); };
  return box;
}

QWidget* OptionField::make_combo_box() {
  auto* box = new ChoiceBox;
  box->setFocusPolicy(Qt::StrongFocus);
  box->setPlaceholderText("Default");
  box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  for (const std::string_view choice : spec_.choices)
    box->addItem(choice_text(qt_text(choice)), qt_text(choice));
  connect(box, &QComboBox::activated, this,
          [this](int index) { set(std::string(spec_.choices.at(index))); });
  show_state_ = [this, box] {
    box->setCurrentIndex(box->findData(field_text(spec_, state_.value)));
  };
  return box;
}

QWidget* OptionField::make_file_button() {
  auto* button = new QToolButton;
  button->setIcon(icon("folder"));
  button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  connect(button, &QToolButton::clicked, this, [this, button] {
    const QString title = qt_text(spec_.label);
    const QString start = qt_path(model_.recipe().scan.parent_path());
    const QString chosen = spec_.type == OptionType::paths
                               ? ask_open_paths(button, title, start).join('\n')
                               : ask_open_path(button, title, {}, start);
    if (!chosen.isEmpty()) set(chosen.toStdString());
  });
  show_state_ = [this, button] {
    const QStringList files = field_text(spec_, state_.value).split('\n', Qt::SkipEmptyParts);
    button->setText(files.empty()       ? "Choose…"
                    : files.size() == 1 ? QFileInfo(files[0]).fileName().replace("&", "&&")
                                        : QString("%1 files").arg(files.size()));
  };
  return button;
}

QWidget* OptionField::make_value_box() {
  // Beside a badge, a word such as "counts" would leave no room for the number.
  const bool unit_fits = !has_badge(spec_) || spec_.unit.size() <= 2;
  auto* box = new ValueBox(unit_fits ? qt_text(spec_.unit) : "", has_steps(spec_));
  // Nine numbers fit no line, and scroll within it.
  box->lineEdit()->setProperty("elides", spec_.name == "axes");
  connect(box, &ValueBox::entered, this, [this](const QString& text) { set(text.toStdString()); });
  connect(box, &ValueBox::stepped, this, [this](int steps) {
    const auto* numbers = std::get_if<Numbers>(&state_.value);
    if (numbers == nullptr && state_.missing) return;
    const double value = numbers != nullptr ? numbers->front() : 0;
    set(Numbers{stepped(spec_, value, steps)}, ScanModel::Edit::step);
  });
  show_state_ = [this, box] {
    box->show_value(field_text(spec_, state_.value));
    const bool correction = spec_.group == "corrections";
    box->lineEdit()->setPlaceholderText(spec_.per_scan && has_badge(spec_) ? ""
                                        : correction                       ? "None"
                                                                           : "Default");
  };
  return box;
}

void OptionField::set(const OptionValue& value, ScanModel::Edit edit) {
  refusal_->hide();
  try {
    model_.set_option(spec_, value, edit);
  } catch (const Error&) {
    refusal_->setText(failure_text(current_failure()));
    refusal_->show();
  }
  refresh();
}

void OptionField::refresh() {
  static const QIcon restore_icon = icon("undo", Tone::muted);
  static const QIcon estimate_icon = icon("align", Tone::accent);
  state_ = field_state(model_, spec_);
  show_state_();
  editor_->setEnabled(!state_.idle);
  if (badge_ != nullptr) badge_->show_state(state_);
  button_->setVisible(state_.changed || (spec_.allows_auto && !state_.automatic));
  button_->setIcon(state_.changed ? restore_icon : estimate_icon);
  button_->setToolTip(state_.changed ? "Go back to the value that the scan was opened with"
                                     : "Estimate it from the projections");
}

}  // namespace feldspar
