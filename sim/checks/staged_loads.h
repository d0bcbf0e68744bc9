// A kernel that works in place often reads a buffer into local memory, passes a barrier that fences
// only that memory, and overwrites the buffer. The barrier does not order the reads, but they must
// have finished, since their values were stored before it.
#pragma once

#include <vector>

#include "program/wave_code.h"

namespace clscope::sim {

// By access: whether it is a load whose value a store to local memory depends on.
std::vector<bool> staged_loads(const program::WaveCode& code);

}  // namespace clscope::sim
