#pragma once

#include <cstdint>
#include <functional>
#include <optional>

namespace feldspar {

/// The processors that this process may use.
int hardware_threads();

/// As many as are wanted, or all, but no more than there are.
int allowed_threads(std::optional<std::int64_t> wanted);

/// Calls `body` for 0 to count - 1 on the thread pool, and passes on the first exception.
void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& body);

/// How many threads the caller's parallel loops may use.
int current_threads();

/// Runs `work` so that its parallel loops use at most `threads` threads.
void with_threads(int threads, const std::function<void()>& work);

}  // namespace feldspar
