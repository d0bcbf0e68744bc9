// Turns each call of printf into stores to the printf buffer, as AMD's compiler does.
#pragma once

#include <vector>

#include "program/program.h"

namespace llvm {
class Module;
}

namespace clscope::frontend {

// Before the built-ins are linked: asks for the one that the stores need. False if nothing prints.
bool prepare_printf(llvm::Module& module);

// After inlining, so that each format is a constant.
std::vector<program::PrintfCall> lower_printf(llvm::Module& module);

}  // namespace clscope::frontend
