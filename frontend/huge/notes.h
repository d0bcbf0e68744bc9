// Some of LLVM's passes take time that grows with the square of a kernel's size. The files of this
// folder keep a huge kernel's build in proportion to its source, and leave other kernels alone.
// Wherever that may change the machine code, the build log says so.
#pragma once

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Function.h>

namespace clscope::frontend {

// Adds "note: kernel 'k' has <size>, so to save compile time <measure>" to the build log.
inline void note_huge_kernel(const llvm::Function& kernel, const llvm::Twine& size,
                             const llvm::Twine& measure) {
  kernel.getContext().diagnose(llvm::DiagnosticInfoGeneric(
      "kernel '" + kernel.getName() + "' has " + size + ", so to save compile time " + measure,
      llvm::DS_Note));
}

}  // namespace clscope::frontend
