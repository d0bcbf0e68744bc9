// Reads the counts of a wait and the cache controls of a load from the instruction's assembly. LLVM
// packs these operands into bit fields that differ from one generation to the next, and only its
// printer can unpack them.
#pragma once

#include "program/machine_code.h"

namespace clscope::frontend {

// The instruction must have its opcode and its text.
void read_printed_operands(program::MachineInstruction& instruction);

}  // namespace clscope::frontend
