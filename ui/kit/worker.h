#pragma once

#include <QObject>
#include <functional>
#include <memory>
#include <stop_token>
#include <utility>

#include "ui/kit/failure.h"

namespace feldspar {

/// A thread for one task at a time, of which only the latest counts. Use it from the thread that
/// made it; callbacks come there too. Destroying it stops the task and waits for it, so declare it
/// after whatever the task uses.
class Worker : public QObject {
  Q_OBJECT

 public:
  using Callback = std::function<void()>;
  using Failed = std::function<void(const Failure&)>;

  /// What a task is given. A task that only needs to stop can take a std::stop_token instead.
  struct Context {
    std::stop_token stop;
    /// Has the callback run on the owner's thread, unless the task is superseded by then.
    std::function<void(Callback)> post;

    operator std::stop_token() const { return stop; }
  };

  explicit Worker(QObject* parent = nullptr);
  ~Worker() override;

  /// Supersedes earlier tasks. `done` gets what `work` returns, `failed` what it throws.
  template <typename Work, typename Done>
  void start(Work work, Done done, Failed failed = {}) {
    drop();
    start_next(std::move(work), std::move(done), std::move(failed));
  }

  /// The same, but a task that has begun finishes and reports, so that a stream of requests, as
  /// from a slider, still gives results.
  template <typename Work, typename Done>
  void start_next(Work work, Done done, Failed failed = {}) {
    submit(
        [work = std::move(work), done = std::move(done)](const Context& context) -> Callback {
          auto result = std::make_shared<decltype(work(context))>(work(context));
          return [done, result] { done(std::move(*result)); };
        },
        std::move(failed));
  }

  /// Asks the tasks to stop. They still report, as a rule with a cancelled Failure.
  void stop();
  /// Stops the tasks, and nothing more is heard of them.
  void drop();
  /// True until the latest task has reported; false again within its `done` or `failed`.
  bool busy() const { return busy_; }

 Q_SIGNALS:
  void busy_changed(bool busy);

 protected:
  void customEvent(QEvent* event) override;

 private:
  struct Task;
  struct Shared;

  void submit(std::function<Callback(const Context&)> work, Failed failed);
  void serve(const std::stop_token& closing);
  void run(const Task& task);
  void post(quint64 id, Callback callback);
  void announce_busy();

  quint64 latest_id_ = 0;
  quint64 dropped_id_ = 0;
  bool busy_ = false;
  bool announced_busy_ = false;
  std::unique_ptr<Shared> shared_;
};

}  // namespace feldspar
