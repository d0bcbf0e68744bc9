// Makes TeraScale machine code from wave code: bundles, clauses and registers.
#pragma once

#include "program/build.h"
#include "program/placement.h"

namespace clscope::frontend {

// Reads the kernel's code, objects, parameters, local_bytes and max_group_size. Throws
// program::BuildError when the card cannot run it.
program::PlacedCode compile_vliw(const program::Kernel& kernel, const program::Target& target);

}  // namespace clscope::frontend
