// One built-in library serves every card. It learns about the card, and gets LDS or GDS of its own,
// by calling the __clscope_ functions that builtins/library.h declares. This pass gives them their
// bodies just after linking, and the optimiser folds them away.
#pragma once

#include "program/build.h"

namespace llvm {
class Module;
}

namespace clscope::frontend {

// The name of the GDS variable in which global_barrier counts the work-groups that have arrived.
inline constexpr const char* kGroupsArrived = "global_barrier";

void define_card_functions(llvm::Module& module, const program::Target& target);

}  // namespace clscope::frontend
