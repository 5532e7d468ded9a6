#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "recon/base/error.h"
#include "recon/base/os/system.h"

namespace feldspar {

int run_this_program(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "feldspar");
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);

  pid_t child = 0;
  if (const int error =
          posix_spawn(&child, "/proc/self/exe", nullptr, nullptr, pointers.data(), environ)) {
    throw machine_error("Feldspar could not start a second process: " +
                            std::generic_category().message(error) + ".",
                        "Close other programs and try again.");
  }
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

}  // namespace feldspar
