#include "frontend/passes/group_order.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "frontend/ir_support.h"
#include "frontend/passes/gds.h"

namespace clscope::frontend {
namespace {

// Whether work-groups can communicate through it: an atomic or volatile access to global memory or
// the GDS.
bool is_shared(const llvm::Instruction& access) {
  const llvm::Value* address = address_of(access);
  if (address == nullptr || (!access.isAtomic() && !access.isVolatile())) return false;
  const unsigned space = address->getType()->getPointerAddressSpace();
  return points_into_gds(address, access) || space == kGlobal || space == kGeneric;
}

// An integer read-modify-write whose result is unused gives the same total in any order.
bool order_matters(const llvm::Instruction& access) {
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&access);
  return update == nullptr || !update->use_empty() || update->isFloatingPointOperation() ||
         update->getOperation() == llvm::AtomicRMWInst::Xchg;
}

// A loop that retries a compare-and-swap on the value it last saw, or that draws work from a
// counter, ends without the help of any other group.
bool makes_progress(const llvm::Instruction& access) {
  if (const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&access)) {
    return !llvm::isa<llvm::Constant>(exchange->getCompareOperand()) &&
           exchange->getCompareOperand() != exchange->getNewValOperand() &&
           llvm::isa<llvm::Instruction>(exchange->getCompareOperand());
  }
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&access);
  if (update == nullptr) return false;
  const auto* amount = llvm::dyn_cast<llvm::Constant>(update->getValOperand());
  const bool counts = update->getOperation() == llvm::AtomicRMWInst::Add ||
                      update->getOperation() == llvm::AtomicRMWInst::Sub;
  return counts && (amount == nullptr || !amount->isNullValue());
}

bool decides_a_branch(const llvm::Instruction& access, const llvm::Loop& loop) {
  llvm::SmallPtrSet<const llvm::Instruction*, 16> seen;
  llvm::SmallVector<const llvm::Instruction*> work{&access};
  while (!work.empty()) {
    for (const llvm::User* user : work.pop_back_val()->users()) {
      const auto* next = llvm::cast<llvm::Instruction>(user);
      if (!loop.contains(next) || !seen.insert(next).second) continue;
      if (next->isTerminator()) return true;
      work.push_back(next);
    }
  }
  return false;
}

// Whether the loop spins on the access until another group changes the memory.
bool polls(const llvm::Instruction& access, const llvm::Loop& loop) {
  const auto retries = [&](const llvm::BasicBlock* block) {
    return llvm::any_of(*block, [&](const llvm::Instruction& other) {
      return address_of(other) == address_of(access) && makes_progress(other);
    });
  };
  return decides_a_branch(access, loop) && llvm::none_of(loop.blocks(), retries);
}

}  // namespace

void analyse_group_order(llvm::Function& function, program::Kernel& kernel) {
  if (llvm::none_of(llvm::instructions(function), is_shared)) return;
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (const llvm::Instruction& access : llvm::instructions(function)) {
    if (!is_shared(access) || !order_matters(access)) continue;
    kernel.depends_on_group_order = true;
    const llvm::Loop* loop = loops.getLoopFor(access.getParent());
    if (loop != nullptr && polls(access, *loop)) kernel.may_wait_for_other_groups = true;
  }
}

}  // namespace clscope::frontend
