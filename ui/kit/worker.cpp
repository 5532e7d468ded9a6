#include "ui/kit/worker.h"

#include <QCoreApplication>
#include <QPointer>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

namespace feldspar {

struct Worker::Task {
  quint64 id = 0;
  std::stop_token stop;
  std::function<Callback(const Context&)> work;
  Failed failed;
};

// Data crosses threads under a std::mutex and Qt's event only rings the bell, so that
// ThreadSanitizer, which cannot see into Qt, sees every hand-over.
struct Worker::Shared {
  std::mutex mutex;
  std::condition_variable_any task_waiting;
  std::optional<Task> waiting;
  std::deque<std::pair<quint64, Callback>> mail;

  std::stop_source stop;  ///< Of every task since the last stop().
  std::jthread thread;

  std::optional<std::pair<quint64, Callback>> take_mail() {
    const std::scoped_lock lock(mutex);
    if (mail.empty()) return std::nullopt;
    auto letter = std::move(mail.front());
    mail.pop_front();
    return letter;
  }
};

Worker::Worker(QObject* parent) : QObject(parent), shared_(std::make_unique<Shared>()) {
  shared_->thread = std::jthread([this](const std::stop_token& closing) { serve(closing); });
}

Worker::~Worker() {
  shared_->thread.request_stop();
  shared_->stop.request_stop();
  shared_->thread.join();
}

void Worker::stop() {
  shared_->stop.request_stop();
  shared_->stop = {};
}

void Worker::drop() {
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->waiting.reset();
  }
  stop();
  dropped_id_ = latest_id_;
  busy_ = false;
  // Announced later, so that a task that takes over at once makes no flicker.
  QCoreApplication::postEvent(this, new QEvent(QEvent::User));
}

void Worker::submit(std::function<Callback(const Context&)> work, Failed failed) {
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->waiting = {++latest_id_, shared_->stop.get_token(), std::move(work),
                        std::move(failed)};
  }
  shared_->task_waiting.notify_one();
  busy_ = true;
  announce_busy();
}

void Worker::serve(const std::stop_token& closing) {
  while (true) {
    std::unique_lock lock(shared_->mutex);
    shared_->task_waiting.wait(lock, closing, [this] { return shared_->waiting.has_value(); });
    if (closing.stop_requested()) return;
    const Task task = *std::exchange(shared_->waiting, std::nullopt);
    lock.unlock();
    run(task);
  }
}

void Worker::run(const Task& task) {
  const quint64 id = task.id;
  Callback report;
  try {
    report = task.work({task.stop, [this, id](Callback call) { post(id, std::move(call)); }});
  } catch (...) {
    report = [failed = task.failed, failure = current_failure()] {
      if (failed) failed(failure);
    };
  }
  post(id, [this, id, report = std::move(report)] {
    if (id == latest_id_) busy_ = false;
    report();
  });
}

void Worker::post(quint64 id, Callback callback) {
  const std::scoped_lock lock(shared_->mutex);
  shared_->mail.emplace_back(id, std::move(callback));
  QCoreApplication::postEvent(this, new QEvent(QEvent::User));
}

void Worker::customEvent(QEvent* /*event*/) {
  const QPointer<Worker> alive = this;
  if (const auto letter = shared_->take_mail(); letter && letter->first > dropped_id_) {
    letter->second();
  }
  if (alive) announce_busy();
}

void Worker::announce_busy() {
  if (std::exchange(announced_busy_, busy_) != busy_) Q_EMIT busy_changed(busy_);
}

}  // namespace feldspar
