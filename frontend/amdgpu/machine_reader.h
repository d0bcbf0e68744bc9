// Reads one kernel's final machine code, and ties it to the blocks and accesses of its wave code.
#pragma once

#include <string>
#include <vector>

#include "frontend/amdgpu/block_owners.h"
#include "frontend/wave/translate.h"

namespace llvm {
class MachineFunction;
}

namespace clscope::frontend {

// Fills in Kernel::machine, all but the instructions' text.
void read_machine_code(llvm::MachineFunction& function, const Translation& translation,
                       const BlockOwners& owners, program::Kernel& kernel);

// Gives each instruction its text, once LLVM has printed it. `lines` is indexed by position.
void add_listing(const std::vector<std::string>& lines, program::MachineCode& code);

}  // namespace clscope::frontend
