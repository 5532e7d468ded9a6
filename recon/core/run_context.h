#pragma once

#include "recon/core/backend.h"
#include "recon/core/events.h"

namespace feldspar {

/// What every method starts from.
struct RunContext {
  const Job& job;
  const Survey& survey;
  Backend& backend;
  Capacity capacity;
  Recorder& recorder;
  std::stop_token stop;
  const Events& events;
};

}  // namespace feldspar
