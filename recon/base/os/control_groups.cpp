#include "recon/base/os/control_groups.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

#include "recon/base/text.h"

namespace feldspar {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words words_of(std::istream&& text) { return {std::istream_iterator<std::string>(text), {}}; }

/// The number after `key` in a kernel table, or the first word if there is no key. 0 for none,
/// and for "max" and -1, which mean no limit.
std::int64_t number_in(const Words& words, std::string_view key = {}) {
  const auto at = key.empty() ? 0 : std::ranges::find(words, key) - words.begin() + 1;
  std::int64_t number = 0;
  if (at < std::ssize(words)) std::istringstream(words[at]) >> number;
  return std::max<std::int64_t>(number, 0);
}

/// Of a list such as "0-3,8".
std::int64_t processors_in(const Words& words) {
  double count = 0;
  for (const std::string_view range :
       split(words.empty() ? std::string_view() : words.front(), ",")) {
    const std::size_t dash = range.find('-');
    count += 1 + parse_number(range.substr(dash + 1)).value_or(0) -
             parse_number(range.substr(0, dash)).value_or(0);
  }
  return static_cast<std::int64_t>(count);
}

void tighten(GroupLimits& limits, const fs::path& group) {
  const auto read = [&](const char* name) { return words_of(std::ifstream(group / name)); };
  const Words usage = read("memory.stat");
  // Version 1 also has a "shmem", which leaves out the groups below.
  const std::int64_t held = number_in(usage, "anon") + number_in(usage, "total_rss") +
                            std::max(number_in(usage, "shmem"), number_in(usage, "total_shmem"));
  for (const std::int64_t bytes :
       {number_in(read("memory.max")), number_in(read("memory.high")),
        number_in(usage, "hierarchical_memory_limit"), number_in(read("memory.limit_in_bytes"))}) {
    if (bytes == 0) continue;
    limits.memory_bytes = std::min(limits.memory_bytes, bytes);
    limits.available_bytes = std::clamp<std::int64_t>(bytes - held, 0, limits.available_bytes);
  }

  const Words share = read("cpu.max");
  const std::int64_t quota = number_in(share) + number_in(read("cpu.cfs_quota_us"));
  const std::int64_t period =
      number_in(share.size() == 2 ? Words{share[1]} : read("cpu.cfs_period_us"));
  for (const std::int64_t count : {period > 0 ? (quota + period - 1) / period : 0,
                                   processors_in(read("cpuset.cpus.effective")),
                                   processors_in(read("cpuset.effective_cpus"))}) {
    if (count > 0) limits.processors = std::min(limits.processors, count);
  }
}

/// This process's group in the hierarchy that is mounted with these options; empty if it is of no
/// interest. Lines read "4:cpu,cpuacct:/group", and for version 2 "0::/group".
fs::path own_group(const fs::path& root, std::string_view type, std::string_view options) {
  const std::vector<std::string_view> mounted = split(options, ",");
  const auto limits_here = [&](std::string_view name) {
    return (name == "memory" || name == "cpu" || name == "cpuset") &&
           std::ranges::count(mounted, name) > 0;
  };
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    if (type == "cgroup2" ? controllers.empty()
                          : std::ranges::any_of(split(controllers, ","), limits_here))
      return group;
  }
  return {};
}

}  // namespace

GroupLimits group_limits(const fs::path& root) {
  GroupLimits limits;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    if (line.find(" - cgroup") == std::string::npos) continue;
    // The 4th field is the group that is mounted, the 5th says where, and type, source and options
    // come last.
    const Words fields = words_of(std::istringstream(line));
    if (fields.size() < 10) continue;
    const fs::path group = own_group(root, fields[fields.size() - 3], fields.back());
    if (group.empty()) continue;
    fs::path folder = root / fs::path(fields[4]).relative_path();
    tighten(limits, folder);
    for (const fs::path& name : group.lexically_relative(fields[3])) {
      if (name == "." || name == "..") break;
      tighten(limits, folder /= name);
    }
  }
  return limits;
}

}  // namespace feldspar
