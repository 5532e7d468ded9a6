#include <atomic>
#include <csignal>
#include <thread>

#include "app/console.h"

namespace feldspar {
namespace {

std::atomic<bool> signalled = false;

void on_signal(int signal) {
  signalled = true;
  std::signal(signal, SIG_DFL);
}

/// A signal handler may set a flag but not request a stop, so a thread passes the request on.
std::stop_token watch_signals() {
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
#ifdef SIGXFSZ
  // A limit on file size then fails the write, as a full disk does, instead of killing the program.
  std::signal(SIGXFSZ, SIG_IGN);
#endif
  const std::stop_source source;
  std::thread([stop = source]() mutable {
    while (!signalled) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    stop.request_stop();
  }).detach();
  return source.get_token();
}

}  // namespace

std::stop_token interrupt_token() {
  static const std::stop_token token = watch_signals();
  return token;
}

}  // namespace feldspar
