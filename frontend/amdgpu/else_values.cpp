#include "frontend/amdgpu/else_values.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace clscope::frontend {

void hoist_else_values(llvm::Module& module, const llvm::TargetMachine& machine) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    const llvm::DominatorTree tree(function);
    const llvm::TargetTransformInfo costs = machine.getTargetTransformInfo(function);
    for (llvm::BasicBlock& block : function) {
      llvm::BasicBlock* join = block.getSingleSuccessor();
      if (join == nullptr || block.isEntryBlock() || !tree.isReachableFromEntry(&block) ||
          (block.hasNPredecessors(1) && join->hasNPredecessors(2)))
        continue;
      llvm::Instruction* above = tree.getNode(&block)->getIDom()->getBlock()->getTerminator();
      for (const llvm::PHINode& phi : join->phis()) {
        auto* value = llvm::dyn_cast<llvm::Instruction>(phi.getIncomingValueForBlock(&block));
        if (value != nullptr && value->getParent() == &block &&
            llvm::isSafeToSpeculativelyExecute(value) &&
            costs.getInstructionCost(value, llvm::TargetTransformInfo::TCK_Latency) == 0 &&
            llvm::all_of(value->operands(),
                         [&](const llvm::Use& each) { return tree.dominates(each.get(), above); }))
          value->moveBefore(above->getIterator());
      }
    }
  }
}

}  // namespace clscope::frontend
