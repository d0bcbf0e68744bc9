// Extends a sample's time to the groups that were not timed. For each op, the time that a wave
// spent at it while the chip was full is multiplied by how often the other groups run it. The sum
// is shared among as many waves as were resident.
#pragma once

#include <span>
#include <vector>

#include "sim/timing/cu/wave.h"
#include "sim/timing/sampling/launch_totals.h"

namespace clscope::sim::timing {

// A launch's tally at one moment.
struct TallySnapshot {
  Tick time = 0;
  double wave_ticks = 0;
  std::vector<OpTally> ops;
  std::vector<MemoryTally> memory;
};

TallySnapshot take_snapshot(ActiveLaunch& launch, std::span<const Wave* const> unfinished_waves,
                            Tick now);

// The part of a sample during which the chip was full. Where the windows lie closer together, they
// stand for fewer groups, and weigh less.
struct SteadyState {
  struct Op {
    double runs = 0;
    double elapsed = 0;
    std::vector<double> counts;  // Those that depend on the state of the chip.
  };

  void add(const TimedKernel& code, const TallySnapshot& from, const TallySnapshot& to,
           double weight);

  double duration = 0;
  double wave_ticks = 0;
  std::vector<Op> ops;
};

// `totals` must have its `blocks` and `waves`. This sets `untimed`, and adds to `wave_ticks`.
void extrapolate(const arch::Device& device, const ActiveLaunch& launch, const SteadyState& steady,
                 LaunchTotals& totals);

// Makes the waits, hits and misses of each op what they are, for each of its runs, over the whole
// launch. The groups before the steady state, which met cold caches, then weigh no more than they
// should when the tally is scaled up.
void weigh_tally(const SteadyState& steady, ActiveLaunch& launch);

}  // namespace clscope::sim::timing
