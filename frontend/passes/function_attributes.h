// Sets the attributes and linkage that steer LLVM's optimiser and back end. It runs just before
// optimisation.
#pragma once

#include "program/build.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace clscope::frontend {

// Makes every function but the kernels internal and always-inline, since wave code has no calls.
// Gives the kernels the card's limits, and atomics the forms that AMD's own library has.
void prepare_functions(llvm::Module& module, const program::Target& target, bool flush_denormals);

// Whether the simulator may run the optimised kernel with the host's flush-to-zero mode on. That
// mode covers floats and doubles alike, and no card flushes a double, so the kernel must use none.
bool may_flush_subnormals(const llvm::Function& kernel);

}  // namespace clscope::frontend
