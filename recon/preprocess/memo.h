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

}  // namespace feldspar
