// The functions through which the built-in library asks about the card, and gets memory of its own.
#pragma once

#include "program/build.h"

namespace llvm {
class Module;
}

namespace clscope::frontend {

// The GDS variable in which global_barrier counts groups.
inline constexpr const char* kGroupsArrived = "global_barrier";

void define_card_functions(llvm::Module& module, const program::Target& target);

}  // namespace clscope::frontend
