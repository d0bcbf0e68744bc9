// Gives a launch memory of its own, so that it can run without the program noticing.
#pragma once

#include "sim/exec/launch/launch.h"
#include "sim/exec/memory/aligned_bytes.h"

namespace clscope::sim {

// Copies the launch's buffers, images and device queue, and points it at the copies, which it
// gives. Buffers that overlap, such as a sub-buffer and its parent, still do.
std::vector<AlignedBytes> move_to_copied_memory(Launch& launch);

}  // namespace clscope::sim
