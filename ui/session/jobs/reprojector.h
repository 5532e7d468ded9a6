#pragma once

#include <QObject>
#include <array>

#include "recon/scan/scan.h"
#include "ui/kit/worker.h"
#include "ui/session/jobs/result.h"

namespace feldspar {

class Reconstructor;

/// Projects a result back onto the detector, to compare it with what was measured.
class Reprojector : public QObject {
  Q_OBJECT

 public:
  /// Line integrals: measured, computed, and the first less the second.
  using Comparison = std::array<Image, 3>;

  Reprojector();
  ~Reprojector() override;

  /// Goes through all views, and ends in measured(). The result must be in memory, with a recipe.
  void measure(const Result& result);
  /// One view of the result that was last measured.
  void compare(int view);
  /// Stops, and lets go of the result.
  void drop();
  bool busy() const { return worker_.busy(); }

 Q_SIGNALS:
  /// The RMS difference of each view.
  void measured(const std::vector<double>& residuals);
  void compared(int view, const feldspar::Reprojector::Comparison& pictures);
  void failed(const feldspar::Failure& failure);

 private:
  Result result_;
  Scan scan_;
  std::unique_ptr<Reconstructor> reconstructor_;
  Worker worker_;
};

}  // namespace feldspar
