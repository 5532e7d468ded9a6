#pragma once

#include <QObject>

#include "recon/diagnostics/checkup.h"
#include "ui/kit/worker.h"

namespace feldspar {

/// What the Machine panel knows, and the work that its buttons start.
class MachineModel : public QObject {
  Q_OBJECT

 public:
  explicit MachineModel(QObject* parent = nullptr);

  const std::optional<Checkup>& checkup() const { return checkup_; }
  /// The step under way, or how the last work ended.
  const QString& status() const { return status_; }
  bool busy() const { return worker_.busy(); }
  /// Measuring beside a reconstruction would spoil both.
  bool can_measure() const { return !busy() && !reconstructing_; }
  bool can_tune() const {
    return can_measure() && checkup_ && checkup_->machine.cuda.state == CudaState::usable;
  }

  void set_opengl(const OpenGlReport& opengl) { settings_.opengl = opengl; }
  void set_scan(const std::filesystem::path& scan);
  /// Stops any measuring when a reconstruction begins.
  void set_reconstructing(bool reconstructing);

  /// Reads the sensors again, and keeps the results of tests and probes.
  void refresh();
  void test_and_measure();
  void tune();
  /// Tests and measures first, if that has not been done and can be.
  void save_support_report(const std::filesystem::path& file);
  void stop() { worker_.stop(); }

 Q_SIGNALS:
  void started();
  void changed();
  /// Sent from the worker's thread.
  void tuned();
  void failed(const feldspar::Failure& failure);

 private:
  /// Returns the status to end with, and may replace the checkup that it is given.
  using Work = std::function<QString(const CheckupSettings&, std::optional<Checkup>&,
                                     const std::stop_token&)>;

  void start(const Work& work);
  void set_status(const QString& status);

  CheckupSettings settings_;
  std::optional<Checkup> checkup_;
  QString status_;
  bool reconstructing_ = false;
  bool measuring_ = false;
  Worker sensor_reader_;
  Worker worker_;
};

}  // namespace feldspar
