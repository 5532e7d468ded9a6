#include "ui/pages/quality/sign_off_form.h"

#include <QFileInfo>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSettings>

#include "ui/kit/layouts.h"
#include "ui/kit/panel_parts.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/pages/quality/assessment.h"
#include "ui/session/models/workspace.h"
#include "ui/viewer/actions.h"

namespace feldspar {
namespace {

constexpr auto operator_key = "quality/operator";

}  // namespace

SignOffForm::SignOffForm(Assessment& assessment, Workspace& workspace)
    : assessment_(assessment),
      workspace_(workspace),
      operator_(new QLineEdit(QSettings().value(operator_key).toString())),
      verdict_(choice_box("verdict", {tr("Not given"), tr("Accepted"), tr("Rejected")},
                          tr("Your own judgement, recorded beside the limits"),
                          [this](int) { take_edit("Verdict"); })),
      notes_(new QPlainTextEdit),
      save_(new QPushButton(icon("export"), {})) {
  operator_->setObjectName("operator");
  notes_->setObjectName("report notes");
  notes_->setTabChangesFocus(true);
  notes_->setFixedHeight(3 * fontMetrics().height() + 12);
  save_->setObjectName("save report");
  save_->setToolTip(tr("As PDF and JSON, with the recipe and checksums of the inputs"));

  auto* last = hbox(nullptr, {{verdict_, 1}, save_});
  auto* form = new QFormLayout(this);
  form->setContentsMargins({});
  form->addRow(tr("Operator"), operator_);
  form->addRow(tr("Notes"), notes_);
  form->addRow(tr("Verdict"), last);

  connect(notes_, &QPlainTextEdit::textChanged, this, [this] { take_edit("Notes"); });
  connect(&workspace.results(), &ResultsModel::current_changed, this, &SignOffForm::show_entry);
  connect(save_, &QPushButton::clicked, this, &SignOffForm::save_report);
  connect(&assessment, &Assessment::changed, this, &SignOffForm::show_state);
  show_state();
}

int SignOffForm::result_id() const {
  const Result* result = workspace_.results().current();
  return result != nullptr ? result->id : -1;
}

void SignOffForm::take_edit(const QString& what) {
  const auto setting = [this, id = result_id()](const Entry& entry) {
    return [this, id, entry] {
      entries_[id] = entry;
      show_entry();
    };
  };
  const Entry now{verdict_->currentIndex(), notes_->toPlainText()};
  const Entry before = std::exchange(entries_[result_id()], now);
  if (before == now) return;
  const Result* result = workspace_.results().current();
  workspace_.history().record({.name = what + (result != nullptr ? " of " + result->name : ""),
                               .undo = setting(before),
                               .redo = setting(now),
                               .merges = true});
}

void SignOffForm::show_entry() {
  const auto [verdict, notes] = entries_[result_id()];
  verdict_->setCurrentIndex(verdict);
  const QSignalBlocker quiet(notes_);
  if (notes_->toPlainText() != notes) notes_->setPlainText(notes);
}

void SignOffForm::show_state() {
  save_->setEnabled(assessment_.report() && !assessment_.busy());
  save_->setText(assessment_.saving() ? tr("Saving…") : tr("Save Report…"));
}

void SignOffForm::save_report() {
  const QString name = QFileInfo(qt_text(assessment_.report()->subject.name)).completeBaseName();
  const QString path = ask_save_path(this, tr("Save the report"), name + "-qa.pdf", "PDF (*.pdf)");
  if (path.isEmpty()) return;
  QSettings().setValue(operator_key, operator_->text());
  assessment_.save_report(std_path(path),
                          {.operator_name = operator_->text().toStdString(),
                           .verdict = static_cast<Verdict>(verdict_->currentIndex()),
                           .notes = notes_->toPlainText().toStdString()});
}

}  // namespace feldspar
