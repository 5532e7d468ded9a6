#include "recon/base/parallel.h"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "recon/base/os/control_groups.h"

namespace feldspar {

int hardware_threads() {
  // oneTBB sees no quota that is set on a group above the process's own.
  static const std::int64_t allowed = group_limits().processors;
  return static_cast<int>(std::min<std::int64_t>(tbb::info::default_concurrency(), allowed));
}

int allowed_threads(std::optional<std::int64_t> wanted) {
  return static_cast<int>(
      std::min<std::int64_t>(wanted.value_or(hardware_threads()), hardware_threads()));
}

void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& body) {
  tbb::parallel_for(std::int64_t{0}, count, body);
}

int current_threads() { return tbb::this_task_arena::max_concurrency(); }

void with_threads(int threads, const std::function<void()>& work) {
  // A new arena costs the workers a moment to move over.
  if (threads == current_threads()) {
    work();
  } else {
    tbb::task_arena(threads).execute(work);
  }
}

}  // namespace feldspar
