#include "recon/base/error.h"
#include "sdk/internals.h"

namespace feldspar::v1 {
namespace {

ErrorKind public_kind(feldspar::ErrorKind kind) {
  switch (kind) {
    case feldspar::ErrorKind::input: return ErrorKind::input;
    case feldspar::ErrorKind::machine: return ErrorKind::machine;
    case feldspar::ErrorKind::output: return ErrorKind::output;
    case feldspar::ErrorKind::interrupted: break;
  }
  return ErrorKind::interrupted;
}

}  // namespace

void rethrow_in_public() {
  try {
    throw;
  } catch (const feldspar::Error& error) {
    throw Error(public_kind(error.kind()), error.what(), error.remedy());
  } catch (const std::filesystem::filesystem_error& error) {
    throw Error(ErrorKind::input, error.what(), "Check the path and its permissions.");
  } catch (const std::bad_alloc&) {
    throw Error(ErrorKind::machine, "This computer ran out of memory.",
                "Close other programs, or set a lower memory-limit.");
  }
}

}  // namespace feldspar::v1
