#include "frontend/wave/block_order.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>

namespace clscope::frontend {
namespace {

class BlockOrdering {
 public:
  explicit BlockOrdering(llvm::Function& function) : dominators_(function), loops_(dominators_) {
    // A loop's header is also listed in the enclosing loop, where it stands for the whole inner
    // loop.
    for (const llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
      const llvm::Loop* loop = loops_.getLoopFor(block);
      members_[loop].push_back(block);
      if (loops_.isLoopHeader(block)) members_[loop->getParentLoop()].push_back(block);
    }
    place(nullptr);
  }

  std::vector<const llvm::BasicBlock*> order;

 private:
  void place(const llvm::Loop* loop) {
    for (const llvm::BasicBlock* block : members_.at(loop)) {
      const llvm::Loop* inner = loops_.getLoopFor(block);
      if (inner == loop) {
        order.push_back(block);
      } else {
        place(inner);
      }
    }
  }

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::DenseMap<const llvm::Loop*, std::vector<const llvm::BasicBlock*>> members_;
};

}  // namespace

std::vector<const llvm::BasicBlock*> wave_order(llvm::Function& function) {
  return BlockOrdering(function).order;
}

}  // namespace clscope::frontend
