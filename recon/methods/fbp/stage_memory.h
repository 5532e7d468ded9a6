#pragma once

#include "recon/base/profile.h"
#include "recon/methods/fbp/fdk_setup.h"

namespace feldspar {

/// Enters each stage of the pipeline in the profile, with the buffers that it reads and writes.
void add_stage_memory(Profile& profile, const FdkSetup& setup, const Plan& plan);

}  // namespace feldspar
