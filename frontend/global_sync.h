// Gives global_barrier the chip's own instruction.
//
// The built-in adds 1 to a counter in the GDS and polls it, and that is what wave code executes.
// In the machine code the addition becomes a global wave sync, and the poll goes.
#pragma once

#include "program/program.h"

namespace clscope::frontend {

void use_global_wave_sync(program::Kernel& kernel, bool is_vliw);

}  // namespace clscope::frontend
