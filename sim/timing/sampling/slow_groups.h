// A group that runs far longer than the rest adds little work, but the launch cannot end before it
// does. This allows for such groups among those that were executed without being timed.
#pragma once

#include <span>
#include <vector>

#include "sim/timing/active_launch.h"
#include "sim/timing/sampling/launch_totals.h"

namespace clscope::sim::timing {

// For each block, the ticks that it takes a wave that has the chip to itself. Its waits for memory
// are as long as they have been so far in the launch.
std::vector<std::uint64_t> lone_block_costs(const ActiveLaunch& launch);

// Lengthens `totals.untimed` if one of the groups would end after the launch, and adds what is not
// known about that to `totals.sampling_error`.
void wait_for_slow_groups(const ActiveLaunch& launch, std::span<const GroupCost> groups,
                          LaunchTotals& totals);

}  // namespace clscope::sim::timing
