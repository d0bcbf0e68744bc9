// When `#pragma unroll` asks for more than LLVM will unroll in full, LLVM fills the loop with as
// many copies as it may, and then takes seconds to analyse their induction variables.
#pragma once

#include <llvm/IR/PassManager.h>

namespace clscope::frontend {

// Gives such loops a moderate count. It must run after the pass that unrolls loops in full.
struct LimitPartialUnrolling : llvm::PassInfoMixin<LimitPartialUnrolling> {
  static llvm::PreservedAnalyses run(llvm::Function& kernel,
                                     llvm::FunctionAnalysisManager& analyses);
};

}  // namespace clscope::frontend
