#pragma once

#include <QString>

#include "recon/base/error.h"

namespace feldspar {

/// An exception in words for the user.
struct Failure {
  QString message;
  QString remedy;

  bool cancelled = false;
  ErrorKind kind = ErrorKind::machine;
  /// This process cannot use the GPU again.
  bool gpu_lost = false;
  bool gpu_full = false;
  /// As Error::id().
  std::string_view id;

  bool operator==(const Failure&) const = default;
};

/// Describes the exception that is being handled.
Failure current_failure();

}  // namespace feldspar
