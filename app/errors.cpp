#include "app/errors.h"

#include <fmt/format.h>

#include <filesystem>

namespace feldspar {

std::optional<Error> error_of(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  } catch (const std::filesystem::filesystem_error& error) {
    return input_error(error.what(), "Check the path and its permissions.");
  } catch (const std::bad_alloc&) {
    return machine_error("This computer ran out of memory.",
                         "Close other programs, or set a lower --memory-limit.");
  }
}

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
