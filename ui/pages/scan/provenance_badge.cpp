#include "ui/pages/scan/provenance_badge.h"

#include <QPainter>

#include "ui/kit/qt_text.h"

namespace feldspar {

ProvenanceBadge::ProvenanceBadge() {
  QFont small = font();
  small.setPointSizeF(0.82 * small.pointSizeF());
  setFont(small);
  setFixedSize(fontMetrics().horizontalAdvance("estimated") + 8, fontMetrics().height() + 3);
}

void ProvenanceBadge::show_state(const FieldState& state) {
  // In the order of Provenance.
  constexpr std::array tones{Tone::good, Tone::muted, Tone::accent, Tone::warning};
  constexpr std::array tips{"Read from the scan's files or its recipe.", "Typed by you.",
                            "Estimated from the projections.",
                            "The scan's files do not say. Check it."};
  if (state.missing) {
    setText("needed");
    setToolTip("The scan's files do not say, and nothing can be assumed. Type it in.");
    tone_ = Tone::error;
  } else if (state.from) {
    setText(qt_text(provenance_name(*state.from)));
    setToolTip(tips.at(static_cast<int>(*state.from)));
    tone_ = tones.at(static_cast<int>(*state.from));
  } else {
    clear();
    setToolTip({});
  }
}

void ProvenanceBadge::paintEvent(QPaintEvent* /*event*/) {
  if (text().isEmpty()) return;
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  QColor wash = tone_colour(tone_);
  wash.setAlpha(36);
  painter.setPen(Qt::NoPen);
  painter.setBrush(wash);
  painter.drawRoundedRect(rect(), 4, 4);
  painter.setPen(tone_colour(tone_));
  painter.drawText(rect(), Qt::AlignCenter, text());
}

}  // namespace feldspar
