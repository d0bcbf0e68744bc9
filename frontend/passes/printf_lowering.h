// Turns each call of printf into stores of a record to the printf buffer, as AMD's compiler does.
// The host formats the records once the kernel has finished.
#pragma once

#include <vector>

#include "program/program.h"

namespace llvm {
class Module;
}

namespace clscope::frontend {

// Call it before the built-ins are linked, so that __clscope_printf_reserve is linked too. Returns
// whether the module calls printf.
bool prepare_printf(llvm::Module& module);

// Call it after inlining, when most formats are constants. A record names its call by the index in
// the result, plus 1.
std::vector<program::PrintfCall> lower_printf(llvm::Module& module);

}  // namespace clscope::frontend
