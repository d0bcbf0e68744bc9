// Watches one work-group from the middle of a launch, to learn what counting accesses cannot tell:
// how often it comes back to the same bytes, and what it does between barriers.
#pragma once

#include <map>
#include <set>

#include "sim/exec/launch/launch.h"

namespace clscope::sim::advice {

struct GroupUse {
  // The dwords that lanes access in one of Kernel::objects. A smaller access counts as one.
  struct Object {
    double all = 0;
    double distinct_in_waves = 0;  // Those of one instruction to one address count once.
    double distinct = 0;           // Those of the whole group to one address count once.
  };

  // What the group does from one barrier to the next.
  struct Phase {
    std::uint64_t local_stores = 0;  // By lanes.
    std::set<program::BlockId> blocks;
    program::BlockId last = 0;  // The one that ends in the barrier.
  };

  std::map<std::uint32_t, Object> objects;
  std::vector<Phase> phases = std::vector<Phase>(1);
  std::uint64_t local_bytes = 0;  // That it touched.
  bool has_finished = false;      // Only the start of a long group is watched.
};

GroupUse probe_group(const Launch& launch);

}  // namespace clscope::sim::advice
