// Finds whether a kernel's groups can see each other.
#pragma once

#include "program/program.h"

namespace llvm {
class Function;
}

namespace clscope::frontend {

// Sets Kernel::depends_on_group_order and Kernel::may_wait_for_other_groups. It reads the optimised
// IR, before the back end turns one lane's atomic into a whole wave's.
void analyse_group_order(llvm::Function& function, program::Kernel& kernel);

}  // namespace clscope::frontend
