#pragma once

#include "recon/methods/backend.h"
#include "recon/methods/events.h"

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
