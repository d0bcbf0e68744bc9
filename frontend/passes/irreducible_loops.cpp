#include "frontend/passes/irreducible_loops.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "frontend/ir_support.h"
#include "frontend/passes/optimiser.h"

namespace clscope::frontend {
namespace {

bool has_irreducible_loop(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
  return llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops);
}

}  // namespace

// LLVM's pass sends the edges that enter a loop through a common guard block. When both successors
// of one branch are entries, it redirects one edge but rewrites the phis of both. Once critical
// edges are split, every branch into an entry has that successor alone.
void make_loops_reducible(llvm::Function& kernel, llvm::TargetMachine& machine) {
  if (!has_irreducible_loop(kernel)) return;
  llvm::SplitAllCriticalEdges(kernel);
  run_passes(kernel, machine, "unreachableblockelim,fix-irreducible");
}

void make_loops_reducible(llvm::Module& module, llvm::TargetMachine& machine) {
  for (llvm::Function* kernel : kernels_of(module)) make_loops_reducible(*kernel, machine);
}

}  // namespace clscope::frontend
