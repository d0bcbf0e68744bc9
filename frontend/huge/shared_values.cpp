#include "frontend/huge/shared_values.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>

#include "frontend/huge/notes.h"
#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

constexpr std::size_t kMostUses = 1024;
constexpr std::size_t kUsesPerCopy = 128;

llvm::BasicBlock* using_block(const llvm::Use* use) {
  return llvm::cast<llvm::Instruction>(use->getUser())->getParent();
}

std::vector<llvm::Use*> uses_in_other_blocks(llvm::Instruction& value) {
  std::vector<llvm::Use*> uses;
  for (llvm::Use& use : value.uses()) {
    if (!llvm::isa<llvm::PHINode>(use.getUser()) && using_block(&use) != value.getParent())
      uses.push_back(&use);
  }
  return uses;
}

bool is_shared(llvm::Instruction& value) {
  const llvm::Type* type = value.getType();
  const std::uint64_t bits = type->getPrimitiveSizeInBits();
  return (type->isPointerTy() || bits == 32 || bits == 64) && !llvm::isa<llvm::AllocaInst>(value) &&
         uses_in_other_blocks(value).size() > kMostUses;
}

class ValueCopier {
 public:
  explicit ValueCopier(llvm::Function& kernel)
      : dominators_(kernel), ir_(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()) {
    dominators_.updateDFSNumbers();
    // No address has its top bit set.
    llvm::Value* address = ir_.CreateIntrinsic(llvm::Intrinsic::amdgcn_s_getpc, {});
    zero_ = ir_.CreateTrunc(ir_.CreateAShr(address, 63), ir_.getInt32Ty());
  }

  // Uses that are neighbours in the dominator tree get the same copy.
  void spread(llvm::Instruction& value) {
    std::vector<llvm::Use*> uses = uses_in_other_blocks(value);
    const auto node_of = [&](const llvm::Use* use) { return dominators_[using_block(use)]; };
    llvm::erase_if(uses, [&](const llvm::Use* use) { return node_of(use) == nullptr; });
    std::ranges::sort(uses, {}, [&](const llvm::Use* use) { return node_of(use)->getDFSNumIn(); });
    for (llvm::ArrayRef<llvm::Use*> rest = uses; !rest.empty();) {
      std::size_t count = std::min(kUsesPerCopy, rest.size());
      while (count < rest.size() && node_of(rest[count]) == node_of(rest[count - 1])) ++count;
      llvm::BasicBlock* block = using_block(rest[0]);
      for (const llvm::Use* use : rest.take_front(count))
        block = dominators_.findNearestCommonDominator(block, using_block(use));
      llvm::Value* copy = add_copy(value, *block);
      for (llvm::Use* use : rest.take_front(count)) use->set(copy);
      rest = rest.drop_front(count);
    }
  }

 private:
  llvm::Value* add_copy(llvm::Instruction& value, llvm::BasicBlock& block) {
    ir_.SetInsertPoint(&block == value.getParent() ? block.getTerminator()->getIterator()
                                                   : block.getFirstInsertionPt());
    // With the value's tag, the copy counts among the homes of its variable.
    ir_.SetCurrentDebugLocation(value.getDebugLoc());
    // Equal copies would be merged with each other.
    llvm::Value* zero = ir_.CreateAnd(zero_, ++copies_);
    if (value.getType()->isPointerTy()) return ir_.CreatePtrAdd(&value, zero);
    llvm::Type* integer = ir_.getIntNTy(value.getType()->getPrimitiveSizeInBits());
    llvm::Value* sum =
        ir_.CreateAdd(ir_.CreateBitCast(&value, integer), ir_.CreateZExt(zero, integer));
    return ir_.CreateBitCast(sum, value.getType());
  }

  llvm::DominatorTree dominators_;
  llvm::IRBuilder<> ir_;
  llvm::Value* zero_ = nullptr;
  std::uint64_t copies_ = 0;
};

}  // namespace

void copy_shared_values(llvm::Module& module) {
  for (llvm::Function* kernel : kernels_of(module)) {
    std::vector<llvm::Instruction*> shared;
    for (llvm::Instruction& value : llvm::instructions(*kernel)) {
      if (is_shared(value)) shared.push_back(&value);
    }
    if (shared.empty()) continue;
    ValueCopier copier(*kernel);
    for (llvm::Instruction* value : shared) copier.spread(*value);
    note_huge_kernel(*kernel, "a value with over " + llvm::Twine(kMostUses) + " uses",
                     "it is copied once for every " + llvm::Twine(kUsesPerCopy));
  }
}

}  // namespace clscope::frontend
