// A launch's cycles by source line and by cause. Both sum to the whole.
#pragma once

#include "sim/analysis/profile.h"

namespace clscope::sim::analysis {

// Fills in `lines` and `causes`.
void add_lines(const Profile& profile, LaunchTiming& result);

}  // namespace clscope::sim::analysis
