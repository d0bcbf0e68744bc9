// Divides by the constant that a divisor is in one launch, where it follows from the kernel's
// arguments and the launch's sizes. Their other uses stay as they are.
#pragma once

#include "program/build.h"

namespace llvm {
class Instruction;
class Module;
}  // namespace llvm

namespace clscope::frontend {

// Before the built-ins are linked, which have divisions of their own and hide what a size is.
void mark_division(llvm::Instruction& division);
void mark_launch_sizes(llvm::Module& module, const program::Rewrite& launch);

// After inlining. Says whether any divisor was changed.
bool make_divisors_constant(llvm::Module& module, const program::Rewrite& launch);

}  // namespace clscope::frontend
