// The size of a launch's groups, when whoever enqueues it names none.
#pragma once

#include "sim/exec/launch/launch.h"

namespace clscope::sim {

// Fills the first dimension first, as AMD's driver does, but gives images square tiles.
void choose_group(Launch& launch, const program::Kernel& kernel);

}  // namespace clscope::sim
