// The loops with which GCN and RDNA index registers by a value that differs between lanes.
//
// The hardware takes one index for a whole wave. So each trip reads the index of the first lane
// that is left, and serves all the lanes that have it. Wave code has no such loop: it has a
// `count_indices` instruction wherever one may arise, with the IR instruction's tag.
#pragma once

#include "frontend/amdgpu/tags.h"
#include "program/program.h"

namespace llvm {
class MachineBasicBlock;
}

namespace clscope::frontend {

// If the block is such a loop, the tag of the IR instruction that it performs.
Tag index_loop_of(const llvm::MachineBasicBlock& block);

// Replaces the tags in MachineInstruction::index_loop by what that field means, and removes the
// counts that no loop needs.
void tie_index_loops(program::Kernel& kernel);

}  // namespace clscope::frontend
