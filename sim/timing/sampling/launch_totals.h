// The size of a whole launch, of which perhaps only a sample was timed. Dividing these by the
// launch's tally gives the factors that extend any count to the whole.
#pragma once

#include <vector>

#include "sim/timing/tally.h"

namespace clscope::sim::timing {

struct LaunchTotals {
  bool is_sampled = false;
  std::vector<BlockCount> blocks;
  std::uint64_t waves = 0;
  double wave_ticks = 0;      // The lifetimes of all waves, summed.
  Tick untimed = 0;           // What the groups that were not timed add to the launch's time.
  double sampling_error = 0;  // About a standard deviation, as a share of the time.
  bool may_hide_slow_groups = false;  // Among those that an estimate never executed.
};

}  // namespace clscope::sim::timing
