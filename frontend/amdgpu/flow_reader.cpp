#include "frontend/amdgpu/flow_reader.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/PseudoSourceValue.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

#include "arch/isa/opcodes.h"
#include "frontend/amdgpu/back_end.h"
#include "frontend/amdgpu/registers.h"

namespace clscope::frontend {
namespace {

bool uses_spill_slot(const llvm::MachineInstr& instruction) {
  return llvm::any_of(instruction.memoperands(), [&](const llvm::MachineMemOperand* operand) {
    const auto* slot =
        llvm::dyn_cast_or_null<llvm::FixedStackPseudoSourceValue>(operand->getPseudoValue());
    return slot != nullptr &&
           instruction.getMF()->getFrameInfo().isSpillSlotObjectIndex(slot->getFrameIndex());
  });
}

// An instruction that indexes registers has the whole array as an implicit operand.
std::optional<program::RegisterRange> indexed_array(const llvm::MachineInstr& instruction,
                                                    Registers& registers) {
  const llvm::TargetInstrInfo& opcodes = *instruction.getMF()->getSubtarget().getInstrInfo();
  const std::string_view mnemonic =
      arch::isa::mnemonic_of_llvm_opcode(opcodes.getName(instruction.getOpcode()));
  if (!arch::isa::opcode_of(mnemonic).has(arch::isa::kIndexesRegisters)) return std::nullopt;
  std::optional<program::RegisterRange> array;
  for (const llvm::MachineOperand& operand : instruction.operands()) {
    const std::optional<program::RegisterRange> range = registers.range_of(operand);
    if (range && range->file != program::RegisterFile::special &&
        (!array || range->count > array->count))
      array = range;
  }
  return array;
}

}  // namespace

void FlowReader::note_blocks(llvm::MachineFunction& function, const Translation& translation) {
  llvm::DenseSet<Tag> started;
  const llvm::ReversePostOrderTraversal order(&function);
  for (const llvm::MachineBasicBlock* block : order) {
    numbers_[block] = flow_.blocks.size();
    sources_.push_back(block->getBasicBlock());
    predecessor_counts_.push_back(block->pred_size());
    homes::FlowBlock& made = flow_.blocks.emplace_back();
    const Tag tag = sources_.back() != nullptr ? tag_of(*sources_.back()) : kNoTag;
    const auto found = translation.blocks.find(tag);
    if (found != translation.blocks.end() && started.insert(tag).second)
      made.starts = found->second.front();
  }
  flow_.blocks.front().starts = 0;
  for (const llvm::MachineBasicBlock* block : order) {
    for (const llvm::MachineBasicBlock* next : block->successors())
      flow_.blocks[numbers_[block]].successors.push_back(numbers_[next]);
  }
}

homes::MachineFlow FlowReader::finish(const llvm::MachineFunction& function,
                                      const Translation& translation) {
  std::vector<const llvm::MachineBasicBlock*> survivors(flow_.blocks.size());
  for (const llvm::MachineBasicBlock& block : function) {
    const auto found = numbers_.find(&block);
    if (found != numbers_.end() && sources_[found->second] == block.getBasicBlock())
      survivors[found->second] = &block;
  }
  Registers registers(*function.getSubtarget().getRegisterInfo());
  std::uint32_t position = 0;
  for (const llvm::MachineBasicBlock& block : function) {
    const std::uint32_t first_position = position;
    std::vector<homes::FlowStep> steps;
    for (const llvm::MachineInstr& instruction : block.instrs()) {
      if (is_printed(instruction)) {
        steps.push_back({position++, tag_of(instruction.getDebugLoc().get()),
                         indexed_array(instruction, registers), uses_spill_slot(instruction)});
      } else if (instruction.isImplicitDef()) {
        steps.push_back({.registers = registers.range_of(instruction.getOperand(0))});
      }
    }
    std::uint32_t number = numbers_.lookup(&block);
    if (survivors[number] != &block) continue;
    // The code of a chain of blocks that were joined goes to the last, after any join of lanes.
    for (;; number = flow_.blocks[number].successors.front()) {
      homes::FlowBlock& link = flow_.blocks[number];
      if (position > first_position) link.first_position = first_position;
      if (link.successors.size() != 1 || survivors[link.successors.front()] != nullptr ||
          predecessor_counts_[link.successors.front()] != 1)
        break;
    }
    flow_.blocks[number].steps = std::move(steps);
  }
  for (const auto& [tag, values] : translation.values)
    flow_.values_by_tag[tag].assign(values.begin(), values.end());
  return std::move(flow_);
}

}  // namespace clscope::frontend
