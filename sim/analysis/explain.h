// The way into sim/analysis: turns what the hardware counted during a launch into its results.
#pragma once

#include "sim/timing/active_launch.h"
#include "sim/timing/sampling/launch_totals.h"

namespace clscope::sim::analysis {

// `cycles` are those of the whole launch.
LaunchTiming explain(const arch::Device& device, const timing::ActiveLaunch& launch,
                     const timing::LaunchTotals& totals, std::uint64_t cycles);

}  // namespace clscope::sim::analysis
