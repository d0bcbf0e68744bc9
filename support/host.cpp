#include "support/host.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <thread>

namespace clscope::support {
namespace {

// A container or a batch job is limited by its control group, or by one above it.
std::uint64_t control_group_bytes() {
  std::uint64_t least = UINT64_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::string group = line.substr(3) + "/"; !group.empty();) {
      group.erase(group.rfind('/'));
      std::uint64_t bytes = 0;
      if (std::ifstream("/sys/fs/cgroup" + group + "/memory.max") >> bytes)
        least = std::min(least, bytes);
    }
  }
  return least;
}

}  // namespace

unsigned host_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

std::uint64_t spare_host_bytes() {
  static const std::uint64_t bytes = [] {
    rlimit addresses{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &addresses);
    const std::uint64_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return std::min<std::uint64_t>({physical, addresses.rlim_cur, control_group_bytes()}) / 2;
  }();
  return bytes;
}

}  // namespace clscope::support
