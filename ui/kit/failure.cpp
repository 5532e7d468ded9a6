#include "ui/kit/failure.h"

#include "recon/base/gpu_errors.h"

namespace feldspar {
namespace {

/// A remedy may be for the command line alone.
QString remedy_of(const Error& error) {
  if (error.id() == "cannot-resume")
    return "Restore what has changed, or discard that run, or remove it from the queue, to start "
           "again.";

  return QString::fromStdString(error.remedy());
}

}  // namespace

Failure current_failure() {
  try {
    throw;
  } catch (const Error& error) {
    return {.message = QString::fromUtf8(error.what()),
            .remedy = remedy_of(error),

            .cancelled = error.kind() == ErrorKind::interrupted,
            .kind = error.kind(),
            .gpu_lost = dynamic_cast<const GpuLost*>(&error) != nullptr,
            .gpu_full = dynamic_cast<const GpuOutOfMemory*>(&error) != nullptr,
            .id = error.id()};
  } catch (const std::bad_alloc&) {
    return {.message = "The computer ran out of memory.",
            .remedy = "Remove results that you no longer need, or choose a smaller region."};
  } catch (const std::exception& error) {
    return {.message = QString::fromUtf8(error.what()),
            .remedy = "Try again. If it happens again, report it with the log."};
  } catch (...) {
    return {.message = "A library failed without saying why.", .remedy = "Report it with the log."};
  }
}

}  // namespace feldspar
