// Reads one kernel's final machine code, and ties it to the blocks and accesses of its wave code.
#pragma once

#include <string>
#include <vector>

#include "frontend/variables/locations.h"
#include "frontend/wave/translate.h"

namespace llvm {
class MachineFunction;
}

namespace clscope::frontend {

// Fills in Kernel::machine, but for the instructions' text, and where the results of tagged
// instructions and the kernel's arguments are.
void read_machine_code(llvm::MachineFunction& function, const Translation& translation,
                       program::Kernel& kernel, Locations& locations);

// `lines` is indexed by the instructions' positions.
void add_listing(const std::vector<std::string>& lines, program::MachineCode& code);

}  // namespace clscope::frontend
