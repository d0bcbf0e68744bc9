// Shared virtual memory. A kernel's global pointers are host addresses, so an allocation is a
// buffer without a handle. Coarse-grain ones are timed as video memory, and fine-grain ones as the
// host's.
#pragma once

#include "runtime/engine/commands/command.h"
#include "runtime/opencl/program/kernel.h"

namespace clscope::runtime {

// The allocation that holds `pointer`, or null.
Ref<Memory> find_svm(const Context& context, const void* pointer);

// Lets a launch follow pointers into all shared memory.
void share_memory(Command& command, const Kernel& kernel, const Device& device);
// The mapping of the process that holds a pointer into the host's own memory.
sim::BufferBinding bind_system_pointer(const void* pointer);

}  // namespace clscope::runtime
