#pragma once

#include "recon/analysis/quality/report/qa_report.h"
#include "ui/kit/worker.h"
#include "ui/pages/quality/figures_model.h"

namespace feldspar {

class MeasurementsModel;
class Workspace;

/// The QA report of the current result, and the work behind it.
class Assessment : public QObject {
  Q_OBJECT

 public:
  Assessment(Workspace& workspace, const MeasurementsModel& measurements, QObject* parent);

  /// Empty until the current result has been assessed.
  const std::optional<QaReport>& report() const { return report_; }
  FiguresModel& figures() { return figures_; }

  /// The scan is examined once for each result; later calls only measure again.
  void update(double height_mm);
  void load_limits(const std::filesystem::path& file);
  void save_limits(const std::filesystem::path& file);
  bool busy() const { return assessor_.busy() || limits_worker_.busy(); }

 Q_SIGNALS:
  void changed();

 private:
  void show(std::optional<QaReport> report);
  Worker::Failed reporter();

  Workspace& workspace_;
  const MeasurementsModel& measurements_;
  std::optional<QaReport> report_;
  FiguresModel figures_;
  Worker assessor_, limits_worker_;
};

}  // namespace feldspar
