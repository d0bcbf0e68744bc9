// What a launch executed: instructions of each kind, and floating-point operations.
#pragma once

#include "sim/analysis/profile.h"

namespace clscope::sim::analysis {

// Fills in `wave_instructions`, `flops` and the `instructions` of any details, and adds to the
// counters of instructions.
void add_instructions(const Profile& profile, LaunchTiming& result, Counters& counters);

}  // namespace clscope::sim::analysis
