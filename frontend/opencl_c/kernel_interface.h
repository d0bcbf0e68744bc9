// What the host sees of a kernel: its parameters, their layout in the argument block, and its
// attributes. It is read from Clang's metadata, before optimisation.
#pragma once

#include "program/build.h"

namespace llvm {
class Argument;
class Function;
}  // namespace llvm

namespace clscope::frontend {

// A kernel with its interface filled in, and no code yet.
program::Kernel describe_kernel(const llvm::Function& function, const program::Target& target);

// Whether a kernel's parameter is a counter32_t of cl_ext_atomic_counters_32.
bool is_counter(const llvm::Argument& argument);

}  // namespace clscope::frontend
