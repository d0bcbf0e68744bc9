// System-wide shared virtual memory: on an APU, a kernel can follow any pointer of the process.
// Its accesses are checked against the process's memory map.
#pragma once

#include "sim/exec/launch/launch.h"

namespace clscope::runtime {

// The mapping that `pointer` points into. Throws EngineError if there is none.
sim::BufferBinding bind_process_pointer(const void* pointer);

// Lets the launch reach all the memory of the process that its `other_memory` does not yet cover.
void add_process_memory(sim::Launch& launch);

}  // namespace clscope::runtime
