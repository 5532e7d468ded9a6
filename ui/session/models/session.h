#pragma once

#include <QObject>
#include <memory>

#include "ui/session/jobs/session_file.h"

namespace feldspar {

class LockedFolder;
class Workspace;

/// Keeps a workspace's scan, settings, queue and file run on disk as they change, and brings back
/// those of a window that died. Each window has a folder of its own, which no other touches while
/// it lives.
class Session : public QObject {
  Q_OBJECT

 public:
  explicit Session(Workspace& workspace);
  ~Session() override;

  /// Looks for work that a window left, and ends in found() if there is some. With `only`, in that
  /// folder alone.
  void look_for_work(const std::filesystem::path& only = {});
  /// These answer found().
  void restore();
  void discard_found();

  /// These answer interrupted().
  void resume_run();
  void discard_run();

  /// Writes the results that are in memory alone into the folder, and ends in rescued().
  void rescue_results();

  /// Whether a file run is under way.
  bool running() const { return running_; }
  /// Whether the queue or a file run could be taken up again.
  bool unfinished() const;
  /// Stops following the workspace. Returns the folder if it is kept for another window.
  std::filesystem::path end(bool keep);

  bool busy() const;

 Q_SIGNALS:
  void found(const feldspar::SessionState& state);
  void restored();
  /// `share` of its slices are on disk.
  void interrupted(const std::filesystem::path& file, double share);
  void rescued(bool all);

 private:
  struct Found {
    std::shared_ptr<LockedFolder> folder;
    SessionState state;
    std::vector<Failure> problems;
  };
  struct Reopened;

  static std::filesystem::path parent_folder();
  static Found take_latest(const std::filesystem::path& only);
  SessionState state() const;
  const std::shared_ptr<LockedFolder>& folder();
  void store();
  void warn(const Failure& failure);
  void take_reopened(Reopened reopened);
  void check_run(bool offer_from_the_start);
  void forget_run();

  Workspace& workspace_;
  std::shared_ptr<LockedFolder> folder_;
  /// The folder before a restoring, while results may still lie in it.
  std::vector<std::shared_ptr<LockedFolder>> earlier_folders_;
  Found found_;
  std::optional<FileRun> run_;
  bool running_ = false;
  /// What could not be opened when it was restored, which the next window may have more luck with.
  SessionState unopened_;
  SessionState stored_;
  bool warned_ = false;
  Worker finder_, restorer_, checker_, rescuer_;
  /// Null after end().
  std::unique_ptr<Worker> writer_ = std::make_unique<Worker>();
};

}  // namespace feldspar
