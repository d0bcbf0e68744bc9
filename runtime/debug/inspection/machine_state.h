// The card's registers and instructions, with the names of the variables in them.
#pragma once

#include "runtime/debug/inspection/viewpoint.h"

namespace clscope::runtime::debug {

// A row's note names the variables that the register holds. Throws DebugError without --machine.
std::vector<Row> register_rows(const Viewpoint& view);

// A row and a place for each position of the listing. The active rows are the next instruction or,
// without --machine, those of the line.
Answer disassembly(const Viewpoint& view, const std::map<std::string, std::string>& files);

// A bundle has a line for each slot.
std::string instruction_text(const program::MachineInstruction& instruction);

}  // namespace clscope::runtime::debug
