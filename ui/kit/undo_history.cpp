#include "ui/kit/undo_history.h"

#include <QScopedValueRollback>
#include <utility>

namespace feldspar {

class UndoHistory::Command final : public QUndoCommand {
 public:
  Command(UndoHistory& history, UndoStep step)
      : QUndoCommand(step.name), history_(history), step_(std::move(step)) {}

  void undo() override { replay(step_.undo, "Undone: "); }
  void redo() override {
    if (std::exchange(entered_, true)) replay(step_.redo, "Redone: ");
  }
  int id() const override { return step_.merges ? 0 : -1; }
  bool mergeWith(const QUndoCommand* next) override {
    if (next->text() != text() || !possible()) return false;
    step_.redo = static_cast<const Command*>(next)->step_.redo;
    return true;
  }
  bool possible() const { return !step_.possible || step_.possible(); }

 private:
  void replay(const std::function<void()>& action, const QString& verb) {
    const QScopedValueRollback guard(history_.replaying_, true);
    action();
    Q_EMIT history_.replayed(verb + text());
  }

  UndoHistory& history_;
  UndoStep step_;
  bool entered_ = false;
};

UndoHistory::UndoHistory() {
  setUndoLimit(1000);
  connect(this, &QUndoStack::indexChanged, this, &UndoHistory::prune, Qt::QueuedConnection);
}

void UndoHistory::record(UndoStep step) {
  if (!replaying_) push(new Command(*this, std::move(step)));
}

void UndoHistory::prune() {
  if (replaying_) return;
  // The stack deletes an obsolete command instead of replaying it.
  const auto retire = [this](int place) {
    auto* next = static_cast<Command*>(const_cast<QUndoCommand*>(command(place)));
    next->setObsolete(!next->possible());
    return next->isObsolete();
  };
  while (canUndo() && retire(index() - 1)) undo();
  while (canRedo() && retire(index())) redo();
}

}  // namespace feldspar
