#include "ui/pages/quality/assessment.h"

#include "ui/kit/qt_text.h"
#include "ui/pages/measure/measurements_model.h"
#include "ui/session/models/workspace.h"

namespace feldspar {

Assessment::Assessment(Workspace& workspace, const MeasurementsModel& measurements, QObject* parent)
    : QObject(parent),
      workspace_(workspace),
      measurements_(measurements),
      figures_(workspace.history()) {
  connect(&measurements, &MeasurementsModel::committed, this, [this] {
    if (report_ && report_->subject.volume == measurements_.volume()) return;
    assessor_.drop();
    show(std::nullopt);
  });
  connect(&assessor_, &Worker::busy_changed, this, &Assessment::changed);
}

void Assessment::show(std::optional<QaReport> report) {
  report_ = std::move(report);
  figures_.set_values(report_ ? std::optional(report_->quality.values) : std::nullopt,
                      measurements_.volume().unit());
  Q_EMIT changed();
}

void Assessment::update(double height_mm) {
  if (!measurements_.volume()) return;
  assessor_.start_next(
      [earlier = report_, subject = measurements_.subject(),
       height_mm](const std::stop_token& stop) {
        if (!earlier) return assess(subject, height_mm, stop);
        QaReport report = *earlier;
        report.subject = subject;
        remeasure(report, height_mm);
        return report;
      },
      [this](QaReport report) { show(std::move(report)); }, reporter());
}

void Assessment::load_limits(const std::filesystem::path& file) {
  limits_worker_.start_next([file](const std::stop_token&) { return feldspar::load_limits(file); },
                            [this](const Limits& limits) { figures_.set_limits(limits); },
                            reporter());
}

void Assessment::save_limits(const std::filesystem::path& file) {
  limits_worker_.start_next(
      [file, limits = figures_.limits()](const std::stop_token&) {
        feldspar::save_limits(file, limits);
        return qt_path(file);
      },
      [this](const QString& path) { workspace_.announce(tr("Saved %1").arg(path)); }, reporter());
}

Worker::Failed Assessment::reporter() {
  return [this](const Failure& failure) { workspace_.report(Activity::save, failure); };
}

}  // namespace feldspar
