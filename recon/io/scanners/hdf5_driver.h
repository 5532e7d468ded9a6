#pragma once

#include <hdf5.h>

namespace feldspar {

/// A driver that only reads, through File. It refuses a damaged heap of strings, in which the
/// library would loop for ever. The caller holds the library's lock.
hid_t checking_hdf5_driver();

}  // namespace feldspar
