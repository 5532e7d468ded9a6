#include "recon/base/os/control_groups.h"

#include <gtest/gtest.h>

#include <fstream>
#include <map>

#include "tests/support/scratch_folder.h"

namespace feldspar {
namespace {

constexpr const char* version_1_mounts =
    "25 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"
    "31 30 0:27 / /sys/fs/cgroup/cpu,cpuacct rw shared:9 - cgroup cgroup rw,cpu,cpuacct\n"
    "32 30 0:28 / /sys/fs/cgroup/cpuset rw shared:10 - cgroup cgroup rw,cpuset\n"
    "33 30 0:29 / /sys/fs/cgroup/memory rw shared:11 - cgroup cgroup rw,memory\n"
    "34 30 0:30 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n";
constexpr const char* version_2_mounts = "30 25 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n";
constexpr const char* no_limit_in_version_1 = "9223372036854771712\n";

GroupLimits limits_of(const char* mounts, const char* groups,
                      std::map<std::string, std::string> files) {
  const testing::ScratchFolder root;
  files["../../../proc/self/mountinfo"] = mounts;
  files["../../../proc/self/cgroup"] = groups;
  for (const auto& [name, text] : files) {
    const auto path = (root / "sys/fs/cgroup" / name).lexically_normal();
    create_directories(path.parent_path());
    std::ofstream(path) << text;
  }
  return group_limits(root.path());
}

TEST(ControlGroups, SlurmsVersionOneLimitsTheJobAndNotItsTask) {
  const GroupLimits limits = limits_of(
      version_1_mounts,
      "6:memory:/slurm/uid_7/job_9/step_0/task_0\n4:cpu,cpuacct:/\n3:cpuset:/slurm/uid_7/job_9/"
      "step_0\n0::/\n",
      {{"memory/memory.limit_in_bytes", no_limit_in_version_1},
       {"memory/slurm/uid_7/job_9/memory.limit_in_bytes", "8000\n"},
       {"memory/slurm/uid_7/job_9/memory.stat",
        "rss 0\nshmem 0\ntotal_cache 4000\ntotal_rss 1000\ntotal_shmem 500\n"},
       {"memory/slurm/uid_7/job_9/step_0/task_0/memory.limit_in_bytes", no_limit_in_version_1},
       {"memory/slurm/uid_7/job_8/memory.limit_in_bytes", "10\n"},
       {"cpu,cpuacct/cpu.cfs_quota_us", "-1\n"},
       {"cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
       {"cpuset/cpuset.effective_cpus", "0-127\n"},
       {"cpuset/slurm/uid_7/job_9/step_0/cpuset.effective_cpus", "0-3,8,64-67\n"}});
  EXPECT_EQ(limits.memory_bytes, 8000);
  EXPECT_EQ(limits.available_bytes, 6500);
  EXPECT_EQ(limits.processors, 9);
}

TEST(ControlGroups, InVersionTwoTheTightestAboveCounts) {
  const GroupLimits limits =
      limits_of(version_2_mounts, "0::/slurmstepd.scope/job_9/step_0\n",
                {{"slurmstepd.scope/cpu.max", "250000 100000\n"},
                 {"slurmstepd.scope/job_9/memory.max", "9000\n"},
                 {"slurmstepd.scope/job_9/memory.high", "8000\n"},
                 {"slurmstepd.scope/job_9/memory.stat", "anon 1000\nfile 4000\nshmem 500\n"},
                 {"slurmstepd.scope/job_9/step_0/cpuset.cpus.effective", "0-7\n"},
                 {"slurmstepd.scope/job_9/step_0/memory.max", "max\n"},
                 {"slurmstepd.scope/job_9/step_0/cpu.max", "max 100000\n"}});
  EXPECT_EQ(limits.available_bytes, 6500);
  EXPECT_EQ(limits.processors, 3);
}

TEST(ControlGroups, AContainerSeesOnlyItsOwnPartOfTheTree) {
  const GroupLimits limits = limits_of(
      "33 30 0:29 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
      "34 30 0:30 /docker/abc /sys/fs/cgroup/cpu ro - cgroup cgroup rw,cpu\n",
      "6:memory:/docker/abc\n4:cpu:/docker/abc/job\n",
      {{"memory/memory.limit_in_bytes", no_limit_in_version_1},
       {"memory/memory.stat", "hierarchical_memory_limit 8000\ntotal_rss 9000\n"},
       {"cpu/job/cpu.cfs_quota_us", "200000\n"},
       {"cpu/job/cpu.cfs_period_us", "100000\n"}});
  EXPECT_EQ(limits.memory_bytes, 8000);
  EXPECT_EQ(limits.available_bytes, 0);
  EXPECT_EQ(limits.processors, 2);
}

TEST(ControlGroups, WithoutThemNothingIsLimited) {
  const GroupLimits limits = limits_of("", "", {});
  EXPECT_EQ(limits.available_bytes, GroupLimits::unlimited);
  EXPECT_EQ(limits.processors, GroupLimits::unlimited);
}

}  // namespace
}  // namespace feldspar
