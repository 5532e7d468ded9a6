#pragma once

// The weights with which the turns of a helix, or several circles, share a voxel. They are applied
// in backprojection, and written once for the CPU and for CUDA.

#include "recon/methods/voxel_matrix.h"

namespace feldspar {

/// What one view adds to a voxel, as factors of its two filtered images.
struct RelayWeights {
  float ramp = 0, hilbert = 0;
};

/// One view's part in the relay. With opposites its weight is taken half a step before and after
/// it.
struct RelayView {
  struct Bearing {
    float cosine = 1, sine = 0, height = 0;
  };
  Bearing before, after;
  float below = 0, above = 0;  ///< As in Relay::Leg, but finite.
  float hilbert_scale = 0;
  float lowest = 0, highest = 0;  ///< It sees no voxel outside these heights.

  /// A weight that differs between opposite views may not simply follow the ramp filter: its change
  /// from view to view times the Hilbert transform makes up for that (Katsevich, Phys. Med. Biol.
  /// 49, 2004). That term is weighted by 1 / depth, the other by 1 / depth².
  FELDSPAR_HOST_DEVICE RelayWeights weights(float at_before, float at_after) const {
    return {at_before + at_after, (at_after - at_before) * hilbert_scale};
  }
};

/// A view takes over from the one below it, and hands on to the one above, each smoothly over all
/// the heights that both see. So the weights of all views of a ray add up to 1 with no division.
struct RelayWindow {
  float height, below, above;
  float own_up, own_down, other_up, other_down;

  FELDSPAR_HOST_DEVICE static float least(float a, float b) { return a < b ? a : b; }
  FELDSPAR_HOST_DEVICE static float most(float a, float b) { return a > b ? a : b; }

  FELDSPAR_HOST_DEVICE static float quotient(float a, float b) {
#ifdef __CUDA_ARCH__
    return __fdividef(a, b);
#else
    return a / b;
#endif
  }

  /// How far a handover has come, from 0 to 1, as a straight line in z.
  struct Handover {
    float middle, per_mm;

    FELDSPAR_HOST_DEVICE float operator()(float z) const { return 0.5F + (z - middle) * per_mm; }
  };

  FELDSPAR_HOST_DEVICE Handover handover(float from, float to, float least_width) const {
    return {height + 0.5F * (from + to), quotient(1, most(to - from, least_width))};
  }
  FELDSPAR_HOST_DEVICE Handover taking(float least_width) const {
    return handover(-own_down, other_up - below, least_width);
  }
  FELDSPAR_HOST_DEVICE Handover giving(float least_width) const {
    return handover(above - other_down, own_up, least_width);
  }

  FELDSPAR_HOST_DEVICE static float smoothed(float progress) {
#ifdef __CUDA_ARCH__
    const float t = __saturatef(progress);
#else
    const float t = most(least(progress, 1), 0);
#endif
    return t * t * (3 - 2 * t);
  }

  FELDSPAR_HOST_DEVICE float operator()(float z, float least_width) const {
    return smoothed(taking(least_width)(z)) - smoothed(giving(least_width)(z));
  }
};

enum class RelayKind {
  none,
  circles,    ///< The weights are the same all round, so each circle may have a short arc.
  turns,      ///< Views a whole turn apart take over from each other.
  opposites,  ///< Those half a turn apart do.
};

struct RelayModel {
  RelayKind kind = RelayKind::none;
  VoxelPlane x, y, z;  ///< In mm.
  /// As in Relay.
  float orbit = 0, up = 0, down = 0, rise = 0;
  float lowest_source = 0, highest_source = 0;
  float least_width = 0;

  template <RelayKind Kind>
  FELDSPAR_HOST_DEVICE RelayWindow same_side(const RelayView& view, float at_x, float at_y) const {
    const float depth =
        orbit - (Kind == RelayKind::circles ? sqrtf(at_x * at_x + at_y * at_y)
                                            : at_x * view.before.sine - at_y * view.before.cosine);
    return {view.before.height, view.below, view.above,  up * depth,
            down * depth,       up * depth, down * depth};
  }

  /// As if the helix had no ends.
  FELDSPAR_HOST_DEVICE RelayWindow by_opposites(RelayView::Bearing view, float at_x,
                                                float at_y) const {
    using W = RelayWindow;
    const float depth = orbit - at_x * view.sine + at_y * view.cosine;
    const float lateral = at_x * view.cosine + at_y * view.sine;
    const float depth2 = depth * depth, lateral2 = lateral * lateral;
    // The arctangent, to 0.1° up to a fan angle of 35°.
    const float fan =
        W::quotient(lateral * (15 * depth2 + 4 * lateral2), depth * (15 * depth2 + 9 * lateral2));
    const float opposite = W::quotient(2 * orbit * depth2, depth2 + lateral2) - depth;
    const float half_turn = 3.14159265F * fabsf(rise), skew = 2 * rise * fan;
    // A far view that outlasted the near ones on both sides of it would give them negative weights.
    const float lead = 0.9F * (half_turn - fabsf(skew)) * (1 / W::most(up, down));
    const float own = W::least(depth, opposite + lead), other = W::least(opposite, depth + lead);
    return {view.height, half_turn + skew, half_turn - skew, up * own,
            down * own,  up * other,       down * other};
  }

  /// Near its ends a voxel does without the views that the helix lacks.
  FELDSPAR_HOST_DEVICE RelayWindow within_ends(const RelayWindow& window, float at_z) const {
    using W = RelayWindow;
    const float to_lowest = at_z - lowest_source, to_highest = highest_source - at_z;
    return {window.height,
            window.below,
            window.above,
            W::least(window.own_up, to_lowest),
            W::least(window.own_down, to_highest),
            W::least(window.other_up, to_lowest),
            W::least(window.other_down, to_highest)};
  }

  /// Whether within_ends() changes nothing between these heights.
  FELDSPAR_HOST_DEVICE bool clear_of_ends(const RelayWindow& window, float low, float high) const {
    return RelayWindow::most(window.own_up, window.other_up) <= low - lowest_source &&
           RelayWindow::most(window.own_down, window.other_down) <= highest_source - high;
  }

  template <RelayKind Kind>
  FELDSPAR_HOST_DEVICE RelayWeights weights(const RelayView& view, float at_x, float at_y,
                                            float at_z) const {
    if constexpr (Kind == RelayKind::opposites) {
      return view.weights(
          within_ends(by_opposites(view.before, at_x, at_y), at_z)(at_z, least_width),
          within_ends(by_opposites(view.after, at_x, at_y), at_z)(at_z, least_width));
    } else {
      return {same_side<Kind>(view, at_x, at_y)(at_z, least_width), 0};
    }
  }
};

}  // namespace feldspar
