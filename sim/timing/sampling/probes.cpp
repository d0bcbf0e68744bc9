#include "sim/timing/sampling/probes.h"

#include <bit>

namespace clscope::sim::timing {
namespace {

// Groups are even while the standard deviation of their work is at most this share of its mean.
constexpr double kEvenSpread = 0.1;

// Takes each wave in turn to its next barrier. Gives the instructions of all the waves.
std::uint64_t execute_group(ActiveLaunch& launch, std::uint64_t number,
                            std::vector<BlockCount>& blocks) {
  Execution& execution = launch.execution;
  std::uint64_t instructions = 0;
  const std::unique_ptr<GroupRun> group = execution.start_group(number);
  std::vector<bool> finished(group->wave_count());
  for (unsigned left = finished.size(); left > 0;) {
    for (unsigned wave = 0; wave < finished.size(); ++wave) {
      for (bool at_barrier = false; !finished[wave] && !at_barrier;) {
        if (execution.abandoned()) return instructions;
        const BlockVisit& visit = group->step(wave);
        instructions += launch.code->blocks[visit.block].instructions;
        ++blocks[visit.block].waves;
        blocks[visit.block].lanes += std::popcount(visit.lanes);
        at_barrier = execution.kernel().code.blocks[visit.block].exit == program::Exit::barrier;
        finished[wave] = visit.next == program::kNone;
        left -= finished[wave] ? 1 : 0;
      }
    }
  }
  return instructions;
}

}  // namespace

Probes probe_groups(ActiveLaunch& launch, std::span<const SampleWindow> windows,
                    std::uint64_t count) {
  Probes probes{.blocks = std::vector<BlockCount>(launch.code->blocks.size())};
  std::uint64_t outside = launch.execution.group_count();
  for (const auto [first, end] : windows) outside -= end - first;
  if (outside < count) return probes;
  double sum = 0;
  double squares = 0;
  for (std::uint64_t i = 0; i < count; ++i) {
    // One group from each of `count` equal strata, numbered at first among those outside only.
    const auto stratum = static_cast<std::uint64_t>(1.0 * outside * i / count);
    std::uint64_t group = stratum + scramble(i + 1) % (outside / count);
    for (const auto [first, end] : windows) group += first <= group ? end - first : 0;
    probes.groups.push_back(group);
    const double instructions = execute_group(launch, group, probes.blocks);
    sum += instructions;
    squares += instructions * instructions;
  }
  probes.mean_instructions = sum / count;
  probes.is_uneven = squares * count > sum * sum * (1 + kEvenSpread * kEvenSpread);
  return probes;
}

}  // namespace clscope::sim::timing
