// Divides a program's kernels into shares, which processes of their own compile side by side. Each
// kernel must come out as it does from a build in one process, whatever the shares are.
#pragma once

#include <cstddef>
#include <vector>

#include "program/program.h"

namespace llvm {
class Module;
}

namespace clscope::frontend {

// Indices into Program::kernels, in rising order.
using Share = std::vector<std::size_t>;

// Call it once every call is inlined. There is at most one share for each process, and none if the
// program cannot be divided, or is too small to gain by it.
std::vector<Share> plan_shares(llvm::Module& module, unsigned processes);

// Removes the other kernels from the module and from the program.
void keep_only(const Share& share, llvm::Module& module, program::Program& program);

}  // namespace clscope::frontend
