#pragma once

#include "recon/methods/iterative/operators.h"

namespace feldspar {

/// Memory and arithmetic on the host, which leaves only the projector to a back end.
class HostOperators : public Operators {
 public:
  explicit HostOperators(Recorder& recorder) : recorder_(recorder) {}

  Buffer allocate(std::int64_t count) override;
  void write(Values to, std::int64_t unit, const PieceVisitor& fill) override;
  std::function<void(const PieceVisitor&)> reading(Values from, std::int64_t unit) override;
  void clear(Values values) override;
  void copy(const ArrayView& from, const ArrayView& to) override;
  void axpby(float a, Values x, float b, Values y, float floor) override;
  double dot(Values x, Values y) override;
  void weigh(Values open_beam, Values measured, Values views) override;
  void descend(const PenalisedStep& step, Values ahead, Values curvature, Values gradient,
               Values volume) override;
  Regulariser total_variation(VolumeShape shape) override;

 protected:
  /// Called before the host reads these values, or changes them.
  virtual void will_read(Values /*values*/) {}
  virtual void will_change(Values /*values*/) {}
  /// Shows `values` in pieces of whole units, after which the host will overwrite them.
  virtual void use_up(Values values, std::int64_t /*unit*/, const PieceVisitor& visit) {
    will_change(values);
    visit(0, values);
  }

  Recorder& recorder() const { return recorder_; }

 private:
  /// Announces them, and times the work.
  Recorder::Timing work_on(std::initializer_list<Values> read, Values changed = {});

  Recorder& recorder_;
};

}  // namespace feldspar
