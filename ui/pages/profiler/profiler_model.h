#pragma once

#include <QObject>
#include <map>

#include "recon/diagnostics/report/compare.h"
#include "recon/diagnostics/report/history.h"
#include "ui/kit/worker.h"

namespace feldspar {

enum class ProfileFormat { json, csv, trace };

/// The run that the Profiler panel shows, and the one that it is compared with.
class ProfilerModel : public QObject {
  Q_OBJECT

 public:
  explicit ProfilerModel(QObject* parent = nullptr);

  /// Null until there is a run.
  const std::shared_ptr<const RunReport>& report() const { return report_; }
  bool live() const { return live_; }
  /// What was opened; empty for the latest run.
  const std::filesystem::path& file() const { return file_; }
  /// The shown run is B.
  const std::optional<Comparison>& comparison() const { return comparison_; }
  const QString& reference_name() const { return reference_name_; }
  const std::vector<History::Entry>& history() const { return history_; }
  /// Such as "gear, 25 Dec 14:02:10, 2.31 s", in local time.
  QString label_of(const History::Entry& entry) const;
  bool busy() const { return reader_.busy() || lister_.busy() || writer_.busy(); }

  /// A run's first report takes over the panel; its later ones leave alone what was opened since.
  void take(const RunReport& report, bool finished);
  void open(const std::filesystem::path& file);
  void compare_with(const std::filesystem::path& file, const QString& name);
  void stop_comparing();
  void export_to(const std::filesystem::path& file, ProfileFormat format);
  void list_history();

 Q_SIGNALS:
  void changed();
  void history_changed();
  void opened();
  void saved(const QString& message);
  void failed(const feldspar::Failure& failure);

 private:
  void show(RunReport report, const std::filesystem::path& file, bool live);
  Worker::Failed forward_failure();

  std::shared_ptr<const RunReport> report_;
  std::filesystem::path file_;
  bool live_ = false;
  bool run_under_way_ = false;
  std::optional<Comparison> comparison_;
  QString reference_name_;
  std::vector<History::Entry> history_;
  std::map<std::filesystem::path, std::string> scans_;  ///< By each entry's file.
  Worker reader_;
  Worker lister_;
  Worker writer_;
};

}  // namespace feldspar
