#include <algorithm>

#include "recon/diagnostics/report/report_files.h"
#include "recon/engine/arrays/array_projector.h"
#include "sdk/internals.h"

namespace feldspar::v1 {

struct Projector::State : ArrayProjector {
  using ArrayProjector::ArrayProjector;
};

Projector::Projector(const Geometry& geometry, const Grid& grid, const Options& options) {
  with_public_errors([&] {
    const auto& [views, frame] = Internals::state_of(geometry);
    feldspar::Grid own = engine_grid(grid);
    require_outside(geometry, own);
    own.origin = to_scanner_frame(frame, own.origin);
    for (Vec3& axis : own.axes) axis = to_scanner_frame(frame, axis);
    state_ = std::make_unique<State>(views, own, engine_options(options));
  });
}

Projector::~Projector() = default;

void Projector::forward(const Input& volume, const Output& projections,
                        const std::stop_token& stop) {
  with_public_errors([&] {
    const ArrayView from = engine_array(volume), to = engine_array(projections);
    require_apart(from, to);
    state_->forward(from, to, stop);
  });
}

void Projector::transpose(const Input& projections, const Output& volume,
                          const std::stop_token& stop) {
  with_public_errors([&] {
    const ArrayView from = engine_array(projections), to = engine_array(volume);
    require_apart(from, to);
    state_->transpose(from, to, stop);
  });
}

std::vector<Note> Projector::notes() const {
  std::vector<Note> notes(state_->notes().size());
  std::ranges::transform(state_->notes(), notes.begin(), public_note);
  return notes;
}

std::string Projector::profile_json() const {
  return report_json({.program_version = version(), .profile = state_->profile()});
}

}  // namespace feldspar::v1
