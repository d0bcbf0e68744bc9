// The TeraScale back end: from wave code to VLIW bundles, clauses and registers. It is our own
// because LLVM's R600 back end fails on many real kernels and has no fp64. compile.cpp runs the
// stages:
//
//   memory_plan.h       where each memory object lives, and the path of each access
//   lower.h             instruction selection, into the operations of code.h
//   spills.h            spill code, if an earlier attempt ran out of registers
//   channels.h          the channels (x, y, z, w) that operations demand of their registers
//   phi_coalescing.h    removes copies
//   bundle_scheduler.h  bundles and clauses
//   allocator.h         registers
//   listing.h           the program::MachineCode
//
// The machine code is timed and listed. Results always come from executing the wave code.
#pragma once

#include "program/build.h"
#include "program/placement.h"

namespace clscope::frontend {

// Reads the kernel's code, objects, parameters, local_bytes and max_group_size. Throws
// program::BuildError when the card cannot run it.
program::PlacedCode compile_vliw(const program::Kernel& kernel, const program::Target& target);

}  // namespace clscope::frontend
