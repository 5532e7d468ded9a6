#pragma once

#include "ui/kit/worker.h"
#include "ui/session/jobs/project_file.h"

namespace feldspar {

class MainWindow;

/// Saves the window's scans and results as a project, and replaces them with a project's.
class ProjectKeeper : public QObject {
  Q_OBJECT

 public:
  explicit ProjectKeeper(MainWindow& window);

  /// Empty until a project has been saved or opened.
  const std::filesystem::path& file() const { return file_; }
  /// Whether a project would keep what nothing else does. Where one looks does not count.
  bool has_unsaved_work() const;
  bool busy() const { return worker_.busy(); }

  /// Follows a saving that has succeeded.
  using Then = std::function<void()>;
  void save(const Then& then = {});
  void save_as(const Then& then = {});
  /// Asks first if that would lose work.
  void open(const std::filesystem::path& file);

 Q_SIGNALS:
  void changed();

 private:
  struct Opened;

  Project present() const;
  void save_to(const std::filesystem::path& file, const Then& then);
  void take(const std::filesystem::path& file, Opened opened);

  MainWindow& window_;
  std::filesystem::path file_;
  Project saved_;
  /// Entries whose volumes could not be opened. They stay in the project.
  std::vector<Project::Entry> missing_;
  Worker worker_;
};

}  // namespace feldspar
