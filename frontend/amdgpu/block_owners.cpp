#include "frontend/amdgpu/block_owners.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/CodeGen/MachineDominators.h>
#include <llvm/CodeGen/MachineLoopInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

namespace clscope::frontend {
namespace {

using llvm::MachineBasicBlock;
using llvm::MachineInstr;
using program::BlockId;
using program::kNone;

Tag tag_of_name(const MachineBasicBlock& block) {
  return block.getBasicBlock() != nullptr ? tag_of(*block.getBasicBlock()) : kNoTag;
}

// The waits before a barrier have its tag too. In a group of one wave it is a WAVE_BARRIER, which
// is not printed.
bool is_machine_barrier(const MachineInstr& instruction) {
  const llvm::TargetInstrInfo& opcodes = *instruction.getMF()->getSubtarget().getInstrInfo();
  return opcodes.getName(instruction.getOpcode()).contains("BARRIER");
}

}  // namespace

void BlockOwners::note_origins(const llvm::MachineFunction& function) {
  for (const MachineBasicBlock& block : function) {
    const Tag tag = tag_of_name(block);
    for (const MachineInstr& instruction : block.instrs()) {
      // Branch folding makes branches anew, and moves debug values about. Without a location, a
      // copy could not be told from a reload that takes its memory later.
      if (!instruction.isBranch() && !instruction.isDebugInstr() && instruction.getDebugLoc())
        origins_[&instruction] = {tag, instruction.getDebugLoc().get()};
    }
  }
}

void BlockOwners::assign(llvm::MachineFunction& function, const Translation& translation) {
  // In this order an IR block's barriers are met as a wave meets them, whatever the layout.
  for (const MachineBasicBlock* block : llvm::ReversePostOrderTraversal(&function))
    assign_own_code(*block, translation);
  llvm::MachineDominatorTree dominators(function);
  const llvm::MachineLoopInfo loops(dominators);
  for (const MachineBasicBlock& block : function) {
    if (ends_.contains(&block)) continue;
    const BlockId stand_in = stand_in_for(block, dominators, loops);
    for (const MachineInstr& instruction : block.instrs()) owners_[&instruction] = stand_in;
  }
  origins_.clear();
}

// The IR block of each instruction. One that the back end added, such as a wait or a reload, goes
// with the instruction that it prepares for, or at the end with the last.
std::vector<Tag> BlockOwners::origins_in(const MachineBasicBlock& block) const {
  std::vector<Tag> tags;
  std::size_t count = 0;
  for (const MachineInstr& instruction : block.instrs()) {
    ++count;
    const Origin origin = origins_.lookup(&instruction);
    if (origin.block != kNoTag && origin.location == instruction.getDebugLoc().get())
      tags.resize(count, origin.block);
  }
  tags.resize(count, tags.empty() ? tag_of_name(block) : Tag{tags.back()});
  return tags;
}

void BlockOwners::assign_own_code(const MachineBasicBlock& block, const Translation& translation) {
  const auto reached_in = [&](Tag tag) {
    const auto found = translation.blocks.find(tag);
    if (found == translation.blocks.end()) return kNone;
    return reached_.try_emplace(tag, found->second.front()).first->second;
  };
  Ends ends{.first = reached_in(tag_of_name(block))};
  ends.last = ends.first;
  const std::vector<Tag> origins = origins_in(block);
  for (const auto& [instruction, origin] : llvm::zip(block.instrs(), origins)) {
    if (const BlockId reached = reached_in(origin); reached != kNone) ends.last = reached;
    const auto barrier = translation.barriers.find(tag_of(instruction.getDebugLoc().get()));
    const bool ends_block =
        barrier != translation.barriers.end() && is_machine_barrier(instruction);
    if (ends_block) ends.last = barrier->second;
    if (ends.first == kNone) ends.first = ends.last;
    owners_[&instruction] = ends.last;
    if (!ends_block) continue;
    ++ends.last;
    if (origin != kNoTag) reached_[origin] = ends.last;
  }
  if (ends.first == kNone) return;
  ends_[&block] = ends;
  for (const MachineInstr& instruction : block.instrs()) {
    if (owners_[&instruction] == kNone) owners_[&instruction] = ends.first;
  }
}

// A block that the structuriser added runs about as often as the nearest block that dominates it
// in the same loop. Failing that, it is charged to the block that it leads to.
BlockId BlockOwners::stand_in_for(const MachineBasicBlock& block,
                                  const llvm::MachineDominatorTree& dominators,
                                  const llvm::MachineLoopInfo& loops) const {
  const llvm::MachineLoop* loop = loops.getLoopFor(&block);
  for (const auto* node = dominators.getNode(&block); node != nullptr; node = node->getIDom()) {
    if (loop != nullptr && !loop->contains(node->getBlock())) break;
    const auto found = ends_.find(node->getBlock());
    if (found != ends_.end() && loops.getLoopFor(node->getBlock()) == loop)
      return found->second.last;
  }
  const BlockId following = first_reached_from(block);
  return following != kNone ? following : 0;
}

BlockId BlockOwners::first_reached_from(const MachineBasicBlock& start) const {
  const MachineBasicBlock* block = &start;
  for (int hops = 0; hops < 8; ++hops) {
    if (const auto found = ends_.find(block); found != ends_.end()) return found->second.first;
    if (block->succ_size() != 1) break;
    block = *block->succ_begin();
  }
  return kNone;
}

}  // namespace clscope::frontend
