#pragma once

#include <QColor>

#include "recon/diagnostics/report/stages.h"

namespace feldspar {

/// Told apart by colour-blind eyes too, on light and dark backgrounds; start-up is grey.
inline QColor stage_colour(std::optional<Stage> stage) {
  if (!stage || stage_kind(*stage) == StageKind::start_up) return {0x9aa1ab};
  switch (*stage) {
    case Stage::survey: return {0x9ccbe8};
    case Stage::read: return {0x56b4e9};
    case Stage::filter: return {0xb59be0};
    case Stage::upload: return {0x3cbf9b};
    case Stage::ramp: return {0xe69f00};
    case Stage::backproject: return {0xe8733a};
    case Stage::project: return {0xd1495b};
    case Stage::download: return {0x8fd3a8};
    case Stage::write: return {0xcc8fc0};
    default: return {0xe3d44f};
  }
}

}  // namespace feldspar
