#pragma once

#include <QLabel>

#include "ui/kit/theme.h"
#include "ui/session/models/field_state.h"

namespace feldspar {

/// Says in a word where a value came from.
class ProvenanceBadge : public QLabel {
 public:
  ProvenanceBadge();

  void show_state(const FieldState& state);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Tone tone_ = Tone::muted;
};

}  // namespace feldspar
