#include "base/memory_limit.h"

#include <gtest/gtest.h>

#include <map>

#include "base/file.h"

namespace windrow {
namespace {

uint64_t limit_with(const std::map<std::string, std::string>& files) {
    const TemporaryFolder root;
    for (const auto& [name, text] : files) {
        make_folders(root / name.substr(0, name.rfind('/')));
        write_file(root / name, text);
    }
    return cgroup_memory_limit(root.path());
}

TEST(CgroupMemory, IsTheLeastLimitAboveTheProcessInVersion2) {
    EXPECT_EQ(
        limit_with({{"proc/self/cgroup", "0::/slurm/job_7/step_0/task_1\n"},
                    {"proc/self/mountinfo",
                     "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                     "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"},
                    {"sys/fs/cgroup/slurm/memory.max", "9000\n"},
                    {"sys/fs/cgroup/slurm/job_7/memory.max", "4000\n"},
                    {"sys/fs/cgroup/slurm/job_7/step_0/task_1/memory.max", "max\n"},
                    {"sys/fs/cgroup/slurm/job_8/memory.max", "1000\n"}}),
        4000U);
}

TEST(CgroupMemory, ComesFromTheMemoryControllerInVersion1) {
    EXPECT_EQ(limit_with({{"proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/job:7\n0::/\n"},
                          {"proc/self/mountinfo",
                           "37 36 0:33 / /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
                           "40 36 0:36 / /cg/memory rw - cgroup cgroup rw,memory\n"
                           "46 36 0:42 / /cg/unified rw - cgroup2 cgroup2 rw\n"},
                          {"cg/memory/memory.limit_in_bytes", "9223372036854771712\n"},
                          {"cg/memory/other/memory.limit_in_bytes", "1000\n"},
                          {"cg/memory/job:7/memory.limit_in_bytes", "3000\n"}}),
              3000U);
}

TEST(CgroupMemory, IsFoundWhereAContainerMountsOnlyItsOwnCgroup) {
    EXPECT_EQ(
        limit_with({{"proc/self/cgroup", "4:memory:/docker/abc/inner\n"},
                    {"proc/self/mountinfo", "40 36 0:36 /docker/abc /cg ro - cgroup cgroup rw,memory\n"},
                    {"cg/memory.limit_in_bytes", "5000\n"},
                    {"cg/inner/memory.limit_in_bytes", "2000\n"}}),
        2000U);
}

TEST(CgroupMemory, HasNoLimitWithoutCgroups) {
    EXPECT_EQ(limit_with({}), UINT64_MAX);
}

}  // namespace
}  // namespace windrow
