#pragma once

#include <QObject>

#include "ui/session/models/session.h"

namespace feldspar {

class Banner;
class MainWindow;

/// Sees to it that no work is lost unasked: offers what an earlier window left and an interrupted
/// run, gets over the loss of the GPU, and asks before closing.
class Recovery : public QObject {
  Q_OBJECT

 public:
  explicit Recovery(MainWindow& window);

  Session& session() { return session_; }
  /// Its offers stay while other notices come and go.
  Banner& banner() const { return *banner_; }

  /// Saves the work, and offers a restart or the CPU. False if the user has already chosen.
  bool take_gpu_loss(const Failure& failure);

  /// What closing now would stop or lose; empty if nothing.
  QString closing_warning() const;
  /// Asks, if there is a closing_warning(). If the user saves a project instead, `again` follows.
  bool may_lose_work(const QString& question, const QString& consent,
                     const std::function<void()>& again);
  /// Asks if need be. If so, the work is stopped, and what is unfinished kept for the next window.
  bool may_close();

 Q_SIGNALS:
  /// The window has closed, and a new process is to restore this folder.
  void restart_wanted(const std::filesystem::path& session);

 private:
  enum class Gpu { sound, lost, restarting, given_up };

  void offer_work(const SessionState& state);
  void offer_run(const std::filesystem::path& file, double share);
  void offer_way_on(const QString& remedy);
  void take_rescue(bool all);
  void restart();
  void go_on_with_cpu();

  MainWindow& window_;
  Banner* banner_;
  Session session_;
  Gpu gpu_ = Gpu::sound;
  QString gpu_message_;
  // Of the last run that began.
  bool queue_was_running_ = false;
  bool file_was_running_ = false;
  bool run_was_lost_ = false;
  bool closed_ = false;
};

}  // namespace feldspar
