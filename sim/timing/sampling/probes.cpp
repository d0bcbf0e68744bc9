#include "sim/timing/sampling/probes.h"

#include <bit>
#include <numeric>

namespace clscope::sim::timing {
namespace {

// Takes each wave in turn to its next barrier.
template <class Listener>
void execute_group(Execution& execution, std::uint64_t number, const Listener& on_visit) {
  const std::unique_ptr<GroupRun> group = execution.start_group(number);
  std::vector<bool> finished(group->wave_count());
  for (unsigned left = finished.size(); left > 0;) {
    for (unsigned wave = 0; wave < finished.size(); ++wave) {
      for (bool at_barrier = false; !finished[wave] && !at_barrier;) {
        if (execution.abandoned()) return;
        const BlockVisit& visit = group->step(wave);
        on_visit(visit);
        at_barrier = execution.kernel().code.blocks[visit.block].exit == program::Exit::barrier;
        finished[wave] = visit.next == program::kNone;
        left -= finished[wave] ? 1 : 0;
      }
    }
  }
}

}  // namespace

Probes probe_groups(const arch::Device& device, ActiveLaunch& launch,
                    std::span<const SampleWindow> windows, std::uint64_t count,
                    std::span<const std::uint64_t> block_costs, double tolerated_spread) {
  Probes probes{.blocks = std::vector<BlockCount>(launch.code->blocks.size())};
  std::uint64_t outside = launch.execution.group_count();
  for (const auto [first, end] : windows) outside -= end - first;
  if (outside < count) return probes;
  for (std::uint64_t i = 0; i < count; ++i) {
    // One group from each of `count` equal strata, numbered at first among those outside only.
    const auto stratum = static_cast<std::uint64_t>(1.0 * outside * i / count);
    std::uint64_t group = stratum + scramble(i + 1) % (outside / count);
    for (const auto [first, end] : windows) group += first <= group ? end - first : 0;
    probes.groups.push_back(group);
  }
  // The first probes to run find every line fresh. In a shuffled order that does not look like a
  // difference between parts of the launch.
  std::vector<std::uint64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [](std::uint64_t i) { return std::pair(scramble(~i), i); });
  DemandMeter meter(device);
  std::vector<Demand> demands(count);
  for (const std::uint64_t i : order) {
    GroupCost& cost = probes.costs.emplace_back(probes.groups[i]);
    execute_group(launch.execution, cost.group, [&](const BlockVisit& visit) {
      meter.add(launch.kernel().code, visit, launch.code->blocks[visit.block].instructions);
      ++probes.blocks[visit.block].waves;
      probes.blocks[visit.block].lanes += std::popcount(visit.lanes);
      cost.cost += block_costs[visit.block];
    });
    demands[i] = meter.take();
    probes.mean_instructions += demands[i].instructions / count;
  }
  probes.is_uneven = are_uneven(demands, tolerated_spread);
  return probes;
}

Demand demand_of(const arch::Device& device, Execution& execution, const TimedKernel& code,
                 std::span<const std::uint64_t> groups) {
  DemandMeter meter(device);
  Demand sum;
  for (const std::uint64_t group : groups) {
    execute_group(execution, group, [&](const BlockVisit& visit) {
      meter.add(execution.kernel().code, visit, code.blocks[visit.block].instructions);
    });
    const Demand demand = meter.take();
    for (const auto part : {&Demand::instructions, &Demand::requests, &Demand::fresh_requests,
                            &Demand::fullest_channel, &Demand::scatter, &Demand::serial_clocks})
      sum.*part += demand.*part;
  }
  return sum;
}

}  // namespace clscope::sim::timing
