#include "frontend/huge/long_blocks.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>

#include "frontend/huge/notes.h"
#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

constexpr std::size_t kPieceAccesses = 128;

// For each write of a scalar register on RDNA 1, LLVM searches back for a scalar load that might
// still be reading it, as far as a scalar instruction or a wait for such loads. A run of vector
// accesses has neither.
void wait_for_scalar_loads(llvm::BasicBlock& block) {
  constexpr unsigned kLgkmCountZero = 0xc07f;
  llvm::IRBuilder<> ir(&block.front());
  ir.CreateIntrinsic(llvm::Intrinsic::amdgcn_s_waitcnt, {ir.getInt32(kLgkmCountZero)});
}

bool split_if_long(llvm::BasicBlock& block, const Subtarget& subtarget) {
  std::vector<llvm::Instruction*> accesses;
  for (llvm::Instruction& instruction : block) {
    if (address_of(instruction) != nullptr) accesses.push_back(&instruction);
    // An alloca outside the entry block would be allocated at run time.
    if (llvm::isa<llvm::AllocaInst>(instruction)) accesses.clear();
  }
  if (accesses.size() <= kMostBlockAccesses) return false;
  // From the end, so that each instruction moves once.
  for (std::size_t piece = (accesses.size() - 1) / kPieceAccesses; piece > 0; --piece) {
    llvm::BasicBlock* rest =
        block.splitBasicBlock(accesses[piece * kPieceAccesses - 1]->getNextNode());
    if (subtarget.cpu.starts_with("gfx101")) wait_for_scalar_loads(*rest);
  }
  return true;
}

}  // namespace

void split_long_blocks(llvm::Module& module, const Subtarget& subtarget) {
  for (llvm::Function* kernel : kernels_of(module)) {
    bool has_split = false;
    for (llvm::BasicBlock& block : llvm::make_early_inc_range(*kernel))
      has_split |= split_if_long(block, subtarget);
    if (!has_split) continue;
    note_huge_kernel(*kernel, "over " + llvm::Twine(kMostBlockAccesses) + " accesses in a row",
                     "they are scheduled " + llvm::Twine(kPieceAccesses) + " at a time");
  }
}

}  // namespace clscope::frontend
