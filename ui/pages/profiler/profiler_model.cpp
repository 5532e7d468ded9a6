#include "ui/pages/profiler/profiler_model.h"

#include <QDateTime>

#include "recon/base/os/file.h"
#include "recon/diagnostics/report/figures.h"
#include "recon/diagnostics/report/report_files.h"
#include "ui/kit/qt_text.h"
#include "ui/session/jobs/result.h"

namespace feldspar {
namespace {

std::string exported(const RunReport& report, ProfileFormat format) {
  if (format == ProfileFormat::csv) return report_csv(report);
  return format == ProfileFormat::trace ? report_trace(report) : report_json(report);
}

}  // namespace

QString ProfilerModel::label_of(const History::Entry& entry) const {
  const std::string& scan = scans_.at(entry.file);
  const auto time = QDateTime::fromString(qt_text(entry.recorded_at), Qt::ISODate).toLocalTime();
  const QString name = scan_name(to_path(scan));
  const QString brief = name.size() > 20 ? name.left(9) + "…" + name.right(10) : name;
  return (scan.empty() ? "" : brief + ", ") + time.toString("d MMM HH:mm:ss, ") +
         qt_text(seconds_text(entry.wall_s)) + (entry.job == "failed" ? " (not finished)" : "");
}

ProfilerModel::ProfilerModel(QObject* parent) : QObject(parent) { list_history(); }

Worker::Failed ProfilerModel::forward_failure() {
  return [this](const Failure& failure) { Q_EMIT failed(failure); };
}

void ProfilerModel::show(RunReport report, const std::filesystem::path& file, bool live) {
  report_ = std::make_shared<const RunReport>(std::move(report));
  file_ = file;
  live_ = live;
  comparison_.reset();
  Q_EMIT changed();
}

void ProfilerModel::take(const RunReport& report, bool finished) {
  if (!run_under_way_) reader_.drop();
  if (!run_under_way_ || live_) show(report, {}, !finished);
  run_under_way_ = !finished;
  if (finished) list_history();
}

void ProfilerModel::open(const std::filesystem::path& file) {
  reader_.start([file](const std::stop_token&) { return load_report(file); },
                [this, file](RunReport report) {
                  show(std::move(report), file, false);
                  Q_EMIT opened();
                },
                forward_failure());
}

void ProfilerModel::compare_with(const std::filesystem::path& file, const QString& name) {
  if (!report_ || live_) return;
  reader_.start([file, shown = report_](
                    const std::stop_token&) { return compare(load_report(file), *shown); },
                [this, name](Comparison comparison) {
                  comparison_ = std::move(comparison);
                  reference_name_ = name;
                  Q_EMIT changed();
                },
                forward_failure());
}

void ProfilerModel::stop_comparing() {
  comparison_.reset();
  Q_EMIT changed();
}

void ProfilerModel::export_to(const std::filesystem::path& file, ProfileFormat format) {
  if (!report_) return;
  writer_.start_next(
      [file, format, shown = report_](const std::stop_token&) {
        replace_file(file, exported(*shown, format));
        return "Saved " + qt_path(file) + ".";
      },
      [this](const QString& message) { Q_EMIT saved(message); }, forward_failure());
}

void ProfilerModel::list_history() {
  lister_.start(
      [](const std::stop_token&) {
        std::pair<decltype(history_), decltype(scans_)> found{History().entries(), {}};
        for (const History::Entry& entry : found.first)
          found.second[entry.file] = History::scan_of(entry);
        return found;
      },
      [this](const auto& found) {
        std::tie(history_, scans_) = found;
        Q_EMIT history_changed();
      },
      forward_failure());
}

}  // namespace feldspar
