// Gives a site to the machine instructions that a back end adds: copies, constants, waits, changes
// of the execution mask, spills and reloads. Each gets that of the instruction that it serves.
#pragma once

#include "program/program.h"

namespace clscope::frontend {

// On GCN and RDNA, a spill belongs to the instruction that computed the value, and a reload to the
// first that uses it. Whatever else has no site belongs to the first instruction of its block that
// reads its result, or else to its neighbour. What sets up a wave belongs to the declaration.
void complete_machine_sites(program::Kernel& kernel, bool is_vliw);

}  // namespace clscope::frontend
