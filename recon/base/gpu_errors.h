#pragma once

#include "recon/base/error.h"

// The two machine errors that a caller can do something about.
namespace feldspar {

/// The same work may succeed with less memory.
class GpuOutOfMemory : public Error {
 public:
  explicit GpuOutOfMemory(const Error& error) : Error(error) {}
};

/// This process cannot use CUDA again. The CPU still works, and so may a new process.
class GpuLost : public Error {
 public:
  explicit GpuLost(const Error& error) : Error(error) {}
};

}  // namespace feldspar
