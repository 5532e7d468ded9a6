#include "recon/run/failures.h"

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

}  // namespace feldspar
