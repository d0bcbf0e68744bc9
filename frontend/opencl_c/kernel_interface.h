// What the host sees of a kernel: its parameters, their layout, and its attributes.
#pragma once

#include "program/build.h"

namespace llvm {
class Argument;
class Function;
}  // namespace llvm

namespace clscope::frontend {

// A kernel with its interface filled in, and no code yet.
program::Kernel describe_kernel(const llvm::Function& function, const program::Target& target);

bool is_counter(const llvm::Argument& argument);

}  // namespace clscope::frontend
