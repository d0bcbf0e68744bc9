// Turns a launch's profile into its results: cycles by cause and by line, counters, and its bound.
#pragma once

#include "sim/timing/profile.h"

namespace clscope::sim::timing {

LaunchTiming explain(const Profile& profile);

}  // namespace clscope::sim::timing
