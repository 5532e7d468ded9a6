#pragma once

#include <QUndoStack>
#include <functional>

namespace feldspar {

/// Something that the user has done, and the way back.
struct UndoStep {
  QString name;  ///< Completes "Undo ...".
  std::function<void()> undo;
  std::function<void()> redo;
  /// False once what it changed is gone. Empty is always true.
  std::function<bool()> possible;
  /// Such steps of one name that follow each other, as of a drag, are undone together.
  bool merges = false;
};

/// The window's one list of what can be undone, whichever model it happened in.
class UndoHistory : public QUndoStack {
  Q_OBJECT

 public:
  UndoHistory();

  /// Enters a step that has been taken. What an undoing or redoing itself changes is no step.
  void record(UndoStep step);
  /// Drops the next steps either way while they are no longer possible.
  void prune();

 Q_SIGNALS:
  /// Such as "Undone: Auto-align".
  void replayed(const QString& message);

 private:
  class Command;

  bool replaying_ = false;
};

}  // namespace feldspar
