// Names what limits a launch: its fixed cost if that is half of the time, or else a saturated unit,
// or else what its waves wait for most.
#pragma once

#include "sim/analysis/profile.h"

namespace clscope::sim::analysis {

// Fills in `bound_by` and `bound_reason`. The result must have its causes, counters and findings.
void add_bound(const Profile& profile, LaunchTiming& result);

}  // namespace clscope::sim::analysis
