// Instruments a kernel to find uses of uninitialised values, as MemorySanitizer does. Each value
// gets a shadow, whose set bits mark its uninitialised ones. Shadows pass through registers, local
// memory and private memory, and are reported where they decide a branch, form an address or leave
// for global memory. Images count as initialised.
#pragma once

#include "program/program.h"

namespace clscope::sim {

enum class Buffers : std::uint8_t { count_as_written, may_be_unwritten };

void follow_unwritten_values(program::Kernel& kernel, Buffers buffers);

}  // namespace clscope::sim
