// How far from a launch's predicted time the real card's may lie.
#pragma once

#include "arch/device.h"
#include "results/timing.h"
#include "sim/timing/sampling/launch_totals.h"

namespace clscope::sim::analysis {

// Sets `time_range_ns` and `unsure`. The result must have its time and its bound.
void add_time_range(const arch::Device& device, const timing::LaunchTotals& totals,
                    results::Timing& result);

}  // namespace clscope::sim::analysis
