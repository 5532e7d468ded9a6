#include "ui/session/jobs/machine_model.h"

#include "recon/diagnostics/benchmarks/tune.h"
#include "recon/diagnostics/support_report.h"
#include "recon/engine/tuning_store.h"
#include "ui/kit/qt_text.h"

namespace feldspar {
namespace {

CheckupSettings looking_only(CheckupSettings settings) {
  settings.self_test = false;
  settings.probes = false;
  return settings;
}

}  // namespace

MachineModel::MachineModel(QObject* parent) : QObject(parent) {
  connect(&worker_, &Worker::busy_changed, this, &MachineModel::changed);
}

void MachineModel::set_scan(const std::filesystem::path& scan) {
  std::error_code ignored;
  // The demo scan has a name, and is on no disk.
  settings_.scan = exists(scan, ignored) ? scan : "";
}

void MachineModel::set_reconstructing(bool reconstructing) {
  reconstructing_ = reconstructing;
  if (reconstructing && measuring_) stop();
  Q_EMIT changed();
}

void MachineModel::set_status(const QString& status) {
  status_ = status;
  Q_EMIT changed();
}

void MachineModel::refresh() {
  if (sensor_reader_.busy()) return;
  sensor_reader_.start([settings = looking_only(settings_)](
                           const std::stop_token& stop) { return check_machine(settings, stop); },
                       [this](Checkup fresh) {
                         // This program's own load must not be taken for another's, and tests are
                         // not repeated.
                         if (checkup_ && (!can_measure() || !checkup_->self_tests.empty())) {
                           fresh.findings = checkup_->findings;
                           fresh.self_tests = checkup_->self_tests;
                           fresh.ceilings = checkup_->ceilings;
                         }
                         checkup_ = std::move(fresh);
                         Q_EMIT changed();
                       },
                       [this](const Failure& failure) { set_status(failure.message); });
}

void MachineModel::start(const Work& work) {
  using Ending = std::pair<QString, std::optional<Checkup>>;
  measuring_ = !reconstructing_;
  Q_EMIT started();
  worker_.start(
      [this, work, base = settings_, known = checkup_](const Worker::Context& context) {
        CheckupSettings settings = base;
        settings.progress = [&](std::string_view step) {
          context.post([this, text = qt_text(step) + "…"] { set_status(text); });
        };
        Ending outcome{{}, known};
        outcome.first = work(settings, outcome.second, context.stop);
        return outcome;
      },
      [this](const Ending& outcome) {
        checkup_ = outcome.second;
        set_status(outcome.first);
      },
      [this](const Failure& failure) {
        set_status(failure.cancelled ? "Stopped." : failure.message);
        if (!failure.cancelled) Q_EMIT failed(failure);
      });
}

void MachineModel::test_and_measure() {
  start([](const CheckupSettings& settings, auto& checkup, const std::stop_token& stop) {
    checkup = check_machine(settings, stop);
    return QString("Measured. Later runs show each stage against these ceilings.");
  });
}

void MachineModel::tune() {
  start([this](const CheckupSettings& settings, auto& /*checkup*/, const std::stop_token& stop) {
    settings.progress("Tuning");
    const TuningResult result = tune_gpu(stop, [&](const TuningTrial& trial) {
      settings.progress("Tried " + tuning_text(trial.tuning));
    });
    Q_EMIT tuned();
    return qt_text("Tuned for the " + result.device + ": " + tuning_text(result.best) + ".");
  });
}

void MachineModel::save_support_report(const std::filesystem::path& file) {
  start([file, may_measure = can_measure()](const CheckupSettings& settings, auto& checkup,
                                            const std::stop_token& stop) {
    if (!checkup || checkup->self_tests.empty()) {
      checkup = check_machine(may_measure ? settings : looking_only(settings), stop);
    }
    feldspar::save_support_report(*checkup, History(), file);
    return "Saved " + qt_path(file) + ". It holds no scan data, file names or personal names.";
  });
}

}  // namespace feldspar
