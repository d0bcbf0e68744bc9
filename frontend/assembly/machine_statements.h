// LLVM keeps an asm statement as one instruction, whose text it knows nothing of. Listings, timing
// and the stepper need each of the statement's instructions on its own.
#pragma once

#include <optional>

#include "frontend/assembly/assembler.h"
#include "program/machine_code.h"

namespace llvm {
class MachineFunction;
class MachineInstr;
}  // namespace llvm

namespace clscope::frontend {

// Once registers are allocated, this makes one statement of each instruction, with its registers
// filled in. A statement with no instruction gets an empty text.
void split_asm_statements(llvm::MachineFunction& function, const Subtarget& subtarget);

// Sets the opcode, the size, and the registers that are read and written, from one that was split.
void describe_asm_instruction(const llvm::MachineInstr& source,
                              program::MachineInstruction& instruction);

}  // namespace clscope::frontend
