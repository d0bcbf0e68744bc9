#include "frontend/huge/structuriser.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include <deque>

#include "frontend/ir_support.h"
#include "frontend/passes/optimiser.h"

namespace clscope::frontend {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;

constexpr std::size_t kMostBlocksInOnePiece = 1000;
constexpr std::size_t kLeastPieceBlocks = 128;

// A piece is all that lies between the branch at the end of `before`, its only way in, and `after`,
// its only way out.
struct PieceBounds {
  BasicBlock* before;
  BasicBlock* after;
};

// Goes up the dominator tree. A piece is all that a block dominates, as in the body of an `if`, or
// that less what a later block dominates, as in a row of statements.
class PieceChooser {
 public:
  explicit PieceChooser(llvm::Function& kernel) : dominators_(kernel) {
    for (const llvm::DomTreeNode* node : llvm::post_order(dominators_.getRootNode())) visit(*node);
  }

  // Inner pieces come first, and count as no blocks of the piece around them.
  std::vector<PieceBounds> pieces;

 private:
  // Null stands for the kernel's end.
  using Exits = llvm::SmallPtrSet<BasicBlock*, 2>;

  // What one block dominates.
  struct Subtree {
    std::size_t blocks = 0;
    Exits exits;
    // The row of statements that starts at the block: where it ends, and its size.
    BasicBlock* row_end = nullptr;
    std::size_t row_blocks = 0;
  };

  void visit(const llvm::DomTreeNode& node) {
    BasicBlock* block = node.getBlock();
    const auto is_below = [&](BasicBlock* exit) {
      return exit != nullptr && dominators_.properlyDominates(block, exit);
    };
    // The row goes on into the child that comes last, which is the one that leads to no other.
    Subtree rest;
    Subtree own{.blocks = 1, .exits = Exits(llvm::succ_begin(block), llvm::succ_end(block))};
    if (own.exits.empty()) own.exits.insert(nullptr);
    for (const llvm::DomTreeNode* child : node.children()) {
      Subtree other = std::move(subtrees_[child]);
      if (llvm::none_of(other.exits, is_below) && other.blocks > rest.blocks)
        std::swap(other, rest);
      own.blocks += other.blocks;
      own.exits.insert_range(other.exits);
    }
    own.exits.remove_if(is_below);
    const bool repeats = own.exits.erase(block);
    const bool joins_row = rest.row_end != nullptr && own.exits.empty();
    own.row_end = joins_row ? rest.row_end : block;
    own.row_blocks = joins_row ? rest.row_blocks + own.blocks : 0;
    own.blocks += rest.blocks;
    own.exits.insert_range(rest.exits);
    // A row must not start before a loop and end inside it.
    const bool repeats_later = own.exits.erase(block);

    BasicBlock* exit = own.exits.size() == 1 ? *own.exits.begin() : nullptr;
    bool ends_row = repeats_later;
    if (!repeats && own.row_blocks >= kLeastPieceBlocks) {
      pieces.push_back({block, own.row_end});
      own.blocks -= own.row_blocks - 1;
      ends_row = true;
    } else if (!repeats && !repeats_later && !joins_row && own.blocks >= kLeastPieceBlocks &&
               exit != nullptr && !dominators_.dominates(exit, block)) {
      pieces.push_back({block, exit});
      own.blocks = 1;
    }
    if (ends_row) {
      own.row_end = block;
      own.row_blocks = 0;
    }
    subtrees_[&node] = std::move(own);
  }

  llvm::DominatorTree dominators_;
  llvm::DenseMap<const llvm::DomTreeNode*, Subtree> subtrees_;
};

// A piece that has been moved to a function of its own. The block before it, its shell, leads
// straight to the block after it.
class Piece {
 public:
  explicit Piece(PieceBounds bounds) : shell_(bounds.before), ir_(shell_->getContext()) {
    first_ = shell_->splitBasicBlock(shell_->getTerminator());
    llvm::df_iterator_default_set<BasicBlock*> visited;
    visited.insert(bounds.after);
    std::vector<BasicBlock*> blocks;
    for (BasicBlock* block : llvm::depth_first_ext(first_, visited)) blocks.push_back(block);
    const auto leaves = [&](BasicBlock* block) {
      return llvm::is_contained(llvm::successors(block), bounds.after);
    };
    last_ = llvm::SplitBlockPredecessors(
        bounds.after, llvm::to_vector(llvm::make_filter_range(blocks, leaves)), "");
    blocks.push_back(last_);

    llvm::Function& kernel = *shell_->getParent();
    function_ = llvm::Function::Create(kernel.getFunctionType(), llvm::Function::InternalLinkage,
                                       "", kernel.getParent());
    function_->setAttributes(kernel.getAttributes());
    BasicBlock* entry = BasicBlock::Create(ir_.getContext(), "", function_);
    for (BasicBlock* block : blocks)
      function_->splice(function_->end(), &kernel, block->getIterator());
    shell_->getTerminator()->moveBefore(*entry, entry->end());
    last_->getTerminator()->moveBefore(*shell_, shell_->end());
    llvm::ReturnInst::Create(ir_.getContext(), last_);

    ir_.SetInsertPoint(shell_->getTerminator());
    marker_ = add_stand_in(ir_.getInt32Ty());
    link_inputs();
    bounds.after->replacePhiUsesWith(last_, shell_);
    link_outputs();
  }

  llvm::Function& function() const { return *function_; }

  // Outer pieces must go back before inner ones.
  void put_back() {
    for (const auto [reader, stand_in] : links_) {
      stand_in->replaceAllUsesWith(reader->getOperand(0));
      stand_in->eraseFromParent();
      reader->eraseFromParent();
    }
    BasicBlock* entry = &function_->getEntryBlock();
    BasicBlock* head = marker_->getParent();
    BasicBlock* tail = head->splitBasicBlock(marker_);
    marker_->eraseFromParent();
    head->getTerminator()->setSuccessor(0, entry);
    llvm::ReplaceInstWithInst(last_->getTerminator(), llvm::BranchInst::Create(tail));
    head->getParent()->splice(tail->getIterator(), function_);
    function_->eraseFromParent();
    // The new blocks have no tags. LLVM would later merge tagged blocks into them.
    for (BasicBlock* block : {entry, first_, tail}) llvm::MergeBlockIntoPredecessor(block);
    BasicBlock* after = last_->getSingleSuccessor();
    if (after != nullptr && after->getSinglePredecessor() != nullptr)
      llvm::MergeBasicBlockIntoOnlyPred(after);
  }

 private:
  bool is_inside(const llvm::Value* value) const {
    const auto* instruction = llvm::dyn_cast<Instruction>(value);
    return instruction != nullptr && instruction->getFunction() == function_;
  }

  // A value that the structuriser can neither move nor see through.
  Instruction* add_stand_in(llvm::Type* type) {
    return ir_.CreateLoad(type, llvm::PoisonValue::get(ir_.getPtrTy()), /*isVolatile=*/true);
  }

  // Carries a value from one function to the other. The reader follows the value, since the
  // structuriser may replace it with a phi.
  Instruction* link(llvm::Value* value, BasicBlock* from, BasicBlock* to) {
    Instruction* reader = new llvm::FreezeInst(value, "", from->getTerminator()->getIterator());
    ir_.SetInsertPoint(to->getTerminator());
    return links_.emplace_back(reader, add_stand_in(value->getType())).second;
  }

  void link_inputs() {
    llvm::DenseMap<llvm::Value*, Instruction*> stand_ins;
    for (BasicBlock& block : llvm::drop_begin(*function_)) {
      for (Instruction& instruction : block) {
        for (llvm::Use& use : instruction.operands()) {
          if (!llvm::isa<Instruction, llvm::Argument>(use.get()) || is_inside(use.get())) continue;
          Instruction*& stand_in = stand_ins[use.get()];
          if (stand_in == nullptr) stand_in = link(use.get(), shell_, &function_->getEntryBlock());
          use.set(stand_in);
        }
      }
    }
  }

  void link_outputs() {
    const auto is_outside = [&](const llvm::Use& use) { return !is_inside(use.getUser()); };
    for (BasicBlock& block : *function_) {
      for (Instruction& value : block) {
        if (llvm::any_of(value.uses(), is_outside))
          value.replaceUsesWithIf(link(&value, last_, shell_), is_outside);
      }
    }
  }

  BasicBlock* shell_;
  llvm::IRBuilder<> ir_;
  llvm::Function* function_ = nullptr;
  BasicBlock* first_ = nullptr;
  BasicBlock* last_ = nullptr;
  // Where in the shell the piece belongs.
  Instruction* marker_ = nullptr;
  // Each reader, with the stand-in for what it reads.
  std::vector<std::pair<Instruction*, Instruction*>> links_;
};

}  // namespace

bool needs_structurising_in_pieces(const llvm::Module& module) {
  return llvm::any_of(module, [](const llvm::Function& function) {
    return function.size() > kMostBlocksInOnePiece;
  });
}

void structurise_in_pieces(llvm::Module& module, llvm::TargetMachine& machine) {
  for (llvm::Function* kernel : kernels_of(module)) {
    std::deque<Piece> pieces;
    if (kernel->size() > kMostBlocksInOnePiece) {
      const PieceChooser chooser(*kernel);
      for (const PieceBounds bounds : chooser.pieces)
        run_passes(pieces.emplace_back(bounds).function(), machine, "structurizecfg");
    }
    run_passes(*kernel, machine, "structurizecfg");
    for (Piece& piece : llvm::reverse(pieces)) piece.put_back();
  }
}

}  // namespace clscope::frontend
