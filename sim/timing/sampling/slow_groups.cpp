#include "sim/timing/sampling/slow_groups.h"

namespace clscope::sim::timing {

std::vector<std::uint64_t> lone_block_costs(const ActiveLaunch& launch) {
  std::vector<std::uint64_t> costs(launch.code->blocks.size());
  for (const TimedOp& op : launch.code->ops) {
    if (op.block == program::kNone) continue;
    const OpTally& tally = launch.tally.ops[launch.index_of(op)];
    const bool may_wait = op.kind == TimedOp::Kind::wait || op.kind == TimedOp::Kind::branch;
    costs[op.block] += may_wait && tally.runs != 0 ? tally.elapsed / tally.runs : op.length;
  }
  return costs;
}

void wait_for_slow_groups(const ActiveLaunch& launch, std::span<const GroupCost> groups,
                          LaunchTotals& totals) {
  const double length = launch.end - launch.first_dispatch + totals.untimed;
  const double count = launch.execution.group_count();
  // A group's cost is summed over its waves. It ends soonest if they share that evenly, and latest
  // if one has it all.
  const double usual = totals.wave_ticks / totals.waves;
  const unsigned waves = launch.occupancy.waves_per_group;
  double soonest = length;
  double latest = length;
  for (const auto [group, cost] : groups) {
    const double start = (length - usual) * group / count;
    soonest = std::max(soonest, start + 1.0 * cost / waves);
    latest = std::max(latest, start + cost - (waves - 1) * usual);
  }
  const double delay = soonest - length;
  totals.untimed += std::llround(delay);
  // Other waves slow the group down, by an amount that is not known either.
  totals.sampling_error +=
      (std::max(latest - soonest, 0.0) + delay / 4) / std::max(soonest, 1.0) / 2;
}

}  // namespace clscope::sim::timing
