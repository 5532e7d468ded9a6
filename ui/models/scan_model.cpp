#include "ui/models/scan_model.h"

#include <QUndoStack>

#include "recon/core/text.h"
#include "ui/tasks/qt_text.h"

namespace feldspar {

class ScanModel::Change final : public QUndoCommand {
 public:
  Change(ScanModel& model, Options after, const QString& what, Edit edit)
      : QUndoCommand(what),
        model_(model),
        before_(model.options()),
        after_(std::move(after)),
        edit_(edit) {}

  void undo() override { model_.apply(before_); }
  void redo() override { model_.apply(after_); }
  int id() const override { return edit_ == Edit::step ? 0 : -1; }

  bool mergeWith(const QUndoCommand* next) override {
    if (next->text() != text()) return false;
    after_ = static_cast<const Change*>(next)->after_;
    setObsolete(after_ == before_);
    return true;
  }

 private:
  ScanModel& model_;
  Options before_;
  Options after_;
  Edit edit_;
};

ScanModel::ScanModel(QObject* parent) : QObject(parent), undo_stack_(new QUndoStack(this)) {
  undo_stack_->setUndoLimit(1000);
}

void ScanModel::set_scan(OpenedScan opened) {
  opened_ = std::move(opened);
  facts_ = describe(scan(), options());
  undo_stack_->clear();
  set_plan(nullptr);
  Q_EMIT scan_opened();
  set_files(scan());
}

void ScanModel::set_files(Scan scan) {
  opened_.scan = std::move(scan);
  facts_ = describe(opened_.scan, options());
  Q_EMIT files_changed();
  Q_EMIT options_changed();
}

void ScanModel::set_plan(std::shared_ptr<const Job> job, Plan plan) {
  job_ = std::move(job);
  plan_ = std::move(plan);
  Q_EMIT plan_changed();
}

void ScanModel::set_option(const OptionSpec& spec, const OptionValue& value, Edit edit) {
  const auto* text = std::get_if<std::string>(&value);
  Options changed = options();
  if (value == OptionValue{} || (text != nullptr && trimmed(*text).empty())) {
    spec.store(changed, spec.get(first_options()));
  } else {
    feldspar::set_option(changed, spec, value);
  }
  if (changed == options()) return;
  undo_stack_->push(new Change(*this, changed, qt_text(spec.label), edit));
}

void ScanModel::set_options(const Options& options, const QString& what) {
  if (options != this->options()) undo_stack_->push(new Change(*this, options, what, Edit::whole));
}

std::vector<const OptionSpec*> ScanModel::missing() const {
  std::vector<const OptionSpec*> specs;
  if (!has_scan()) return specs;
  if (scan().format.empty() && !scan().projections) return {find_option("raw-layout")};
  for (const std::string_view name : missing_options(facts_)) specs.push_back(find_option(name));
  return specs;
}

void ScanModel::apply(const Options& options) {
  opened_.recipe.options = options;
  facts_ = describe(scan(), options);
  Q_EMIT options_changed();
}

}  // namespace feldspar
