// Sorts LLVM's AMD instructions into units and cost classes, by their names.
#pragma once

#include <llvm/ADT/StringRef.h>

#include "program/machine_code.h"

namespace clscope::frontend {

// By LLVM's name for the opcode, such as V_FMAC_F32_e32.
void classify(llvm::StringRef opcode, program::MachineInstruction& instruction);

// What only the assembly says plainly: the counts of a wait, and cache controls.
void read_text(program::MachineInstruction& instruction);

}  // namespace clscope::frontend
