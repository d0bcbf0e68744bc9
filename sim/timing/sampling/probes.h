// Executes a few groups from all over a launch without timing them, to learn whether its groups ask
// about the same of the card: as many instructions, and addresses that are as costly.
#pragma once

#include <span>
#include <vector>

#include "sim/timing/active_launch.h"
#include "sim/timing/sampling/demand.h"
#include "sim/timing/sampling/sample_windows.h"

namespace clscope::sim::timing {

struct Probes {
  std::vector<std::uint64_t> groups;  // In rising order. Having run, they cannot be timed any more.
  std::vector<BlockCount> blocks;     // Summed over them.
  std::vector<GroupCost> costs;       // Of each, by the costs of blocks that were given.
  double mean_instructions = 0;       // Of a group, counted for each wave.
  bool is_uneven = false;
};

// The probes lie outside the windows, because a hole in a window would disturb the order in which
// its groups reach memory. There are none if fewer than `count` groups lie outside.
Probes probe_groups(const arch::Device& device, ActiveLaunch& launch,
                    std::span<const SampleWindow> windows, std::uint64_t count,
                    std::span<const std::uint64_t> block_costs, double tolerated_spread);

// Executes the groups, and gives the sum of their demands.
Demand demand_of(const arch::Device& device, Execution& execution, const TimedKernel& code,
                 std::span<const std::uint64_t> groups);

}  // namespace clscope::sim::timing
