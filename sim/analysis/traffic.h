// The data that a launch moved: for each variable, and through each level of memory.
#pragma once

#include "sim/analysis/profile.h"

namespace clscope::sim::analysis {

// Fills in `traffic` and `levels`, and adds to the counters of the LDS and of memory.
void add_traffic(const Profile& profile, LaunchTiming& result, Counters& counters);

}  // namespace clscope::sim::analysis
