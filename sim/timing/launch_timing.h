// What timing gives for one launch.
#pragma once

#include "arch/occupancy.h"
#include "results/timing.h"
#include "sim/timing/counts.h"

namespace clscope::sim {

// When one CU, or on RDNA outside CU mode one WGP, worked on the launch.
struct ComputeUnitUse {
  std::uint64_t groups = 0;  // Timed in detail.
  std::uint64_t start = 0;   // In cycles since the launch began.
  std::uint64_t end = 0;
};

// The record of the results, not yet rounded, and what other records are made from.
struct LaunchTiming : results::Timing {
  arch::Occupancy occupancy;
  std::vector<ComputeUnitUse> compute_units;  // With TimingOptions::details.
  std::uint64_t fixed_cycles = 0;             // Before its first wave could start.
  std::uint64_t timed_instructions = 0;       // Those of the waves that were timed in detail.
};

}  // namespace clscope::sim
