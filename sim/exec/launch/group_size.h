// The size of a launch's groups, when whoever enqueues it names none.
#pragma once

#include "sim/exec/launch/launch.h"

namespace clscope::sim {

// As AMD's driver does, it fills the first dimension first, but gives images square tiles: 16 x 16,
// or 8 x 8 if the kernel writes one.
void choose_group(Launch& launch, const program::Kernel& kernel);

}  // namespace clscope::sim
