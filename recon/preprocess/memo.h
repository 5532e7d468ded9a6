#pragma once

#include <optional>

#include "recon/options/options.h"

namespace feldspar {

/// A result, kept for as long as the options that it depends on stay the same.
template <typename T>
class Memo {
 public:
  template <typename Compute>
  const T& get(const Options& key, const Compute& compute) {
    if (!value_ || key != key_) {
      value_ = compute();
      key_ = key;
    }
    return *value_;
  }

  const T& last() const { return *value_; }

 private:
  Options key_;
  std::optional<T> value_;
};

/// The options that decide which pixels a job reads; the rest are at their defaults.
inline Options pixel_options(const Options& options) {
  return {.input_kind = options.input_kind,
          .rotation_axis = options.rotation_axis,
          .crop_px = options.crop_px,
          .binning = options.binning,
          .skipped_views = options.skipped_views,
          .view_step = options.view_step,
          .zinger_percent = options.zinger_percent};
}

}  // namespace feldspar
