// What a launch executed: instructions of each kind, and floating-point operations.
#pragma once

#include "sim/analysis/profile.h"

namespace clscope::sim::analysis {

// Fills in `wave_instructions`, `flops`, the counters of instructions and, with details,
// `instructions`.
void add_instructions(const Profile& profile, LaunchTiming& result);

}  // namespace clscope::sim::analysis
