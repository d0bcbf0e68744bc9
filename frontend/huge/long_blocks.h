// LLVM's vectoriser, instruction selector and schedulers compare each access of a block with the
// others.
#pragma once

#include <cstddef>

#include "frontend/amdgpu/subtarget.h"

namespace llvm {
class Module;
}

namespace clscope::frontend {

inline constexpr std::size_t kMostBlockAccesses = 1024;

// Cuts each block that has more memory accesses than that into a row of short blocks.
void split_long_blocks(llvm::Module& module, const Subtarget& subtarget);

}  // namespace clscope::frontend
