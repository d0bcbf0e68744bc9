// The way into sim/analysis: turns what the hardware counted during a launch into its results.
#pragma once

#include "sim/timing/active_launch.h"
#include "sim/timing/launch_timing.h"
#include "sim/timing/sampling/launch_totals.h"

namespace clscope::sim::analysis {

// `cycles` are those of the whole launch.
LaunchTiming explain(const arch::Device& device, const timing::ActiveLaunch& launch,
                     const timing::LaunchTotals& totals, std::uint64_t cycles);

// The timing as the results hold it, with its fractions rounded.
results::Timing timing_record(results::Timing timing);

}  // namespace clscope::sim::analysis
