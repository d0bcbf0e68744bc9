// Looks through a launch's profile for what slows it down, with the line, the cost and the cure.
#pragma once

#include "sim/timing/profile.h"

namespace clscope::sim::timing {

// The costliest first. `timing` must have its causes and counters.
std::vector<Finding> find_problems(const Profile& profile, const LaunchTiming& timing);

}  // namespace clscope::sim::timing
