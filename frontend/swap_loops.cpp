#include "frontend/swap_loops.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace clscope::frontend {
namespace {

// The first trip guesses that the memory holds 0, which saves a load.
void expand(llvm::AtomicRMWInst& update) {
  llvm::BasicBlock* before = update.getParent();
  llvm::BasicBlock* loop = before->splitBasicBlock(&update);
  llvm::BasicBlock* after = loop->splitBasicBlock(update.getNextNode());
  llvm::IRBuilder<> builder(&update);
  llvm::Type* bits = builder.getIntNTy(update.getType()->getPrimitiveSizeInBits());
  llvm::PHINode* expected = builder.CreatePHI(bits, 2);
  llvm::Value* old = builder.CreateBitCast(expected, update.getType());
  llvm::Value* changed =
      llvm::buildAtomicRMWValue(update.getOperation(), builder, old, update.getValOperand());
  llvm::AtomicCmpXchgInst* swap = builder.CreateAtomicCmpXchg(
      update.getPointerOperand(), expected, builder.CreateBitCast(changed, bits), update.getAlign(),
      update.getOrdering(), llvm::AtomicOrdering::Monotonic, update.getSyncScopeID());
  swap->copyMetadata(update);
  expected->addIncoming(llvm::ConstantInt::get(bits, 0), before);
  expected->addIncoming(builder.CreateExtractValue(swap, 0), loop);
  llvm::Value* succeeded = builder.CreateExtractValue(swap, 1);
  loop->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(loop);
  builder.CreateCondBr(succeeded, after, loop);
  update.replaceAllUsesWith(old);
  update.eraseFromParent();
}

}  // namespace

void expand_to_swap_loops(llvm::Module& module) {
  std::vector<llvm::AtomicRMWInst*> updates;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
      if (update != nullptr && (update->isFloatingPointOperation() ||
                                update->getOperation() == llvm::AtomicRMWInst::Nand))
        updates.push_back(update);
    }
  }
  for (llvm::AtomicRMWInst* update : updates) expand(*update);
}

}  // namespace clscope::frontend
