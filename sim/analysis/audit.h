// The model's checks of itself. A fault in it would otherwise show only as a time that is wrong.
#pragma once

#include "results/timing.h"
#include "sim/timing/active_launch.h"

namespace clscope::sim::analysis {

// A sentence for each object of which the timed groups executed other bytes than were timed.
results::Strings untimed_accesses(const timing::ActiveLaunch& launch);

// A sentence for each level of memory that moved more than it can in the launch's time.
results::Strings levels_over_peak(const arch::Device& device, const results::Timing& timing);

// Puts both in `inconsistencies`.
void audit(const arch::Device& device, const timing::ActiveLaunch& launch, results::Timing& timing);

}  // namespace clscope::sim::analysis
