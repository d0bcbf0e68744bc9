// An analysis of the optimised IR: can a kernel's results depend on the order in which its
// work-groups run, and can one group wait for another? The answers tell the simulator whether it
// may spread the groups over host threads, or time only a sample of them.
#pragma once

#include "program/program.h"

namespace llvm {
class Function;
}

namespace clscope::frontend {

// Sets Kernel::depends_on_group_order and Kernel::may_wait_for_other_groups. Call it before the
// back end, whose atomic optimiser rewrites the patterns that it looks for.
void analyse_group_order(llvm::Function& function, program::Kernel& kernel);

}  // namespace clscope::frontend
