#include "app/errors.h"

#include <fmt/format.h>

namespace feldspar {

void print_error(const Error& error) {
  const char* heading = error.kind() == ErrorKind::interrupted ? "" : "Error: ";
  fmt::print(stderr, "{}{}\n", heading, error.what());
  if (!error.remedy().empty()) fmt::print(stderr, "{}\n", error.remedy());
}

int exit_status(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::input: return 2;
    case ErrorKind::machine: return 3;
    case ErrorKind::output: return 4;
    case ErrorKind::interrupted: break;
  }
  return 130;
}

}  // namespace feldspar
