#include "frontend/amdgpu/debug_values.h"

#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

#include "frontend/amdgpu/registers.h"
#include "frontend/ir_support.h"

namespace clscope::frontend {

void DebugValues::read(llvm::MachineFunction& function, Locations& locations) {
  Registers registers(*function.getSubtarget().getRegisterInfo());
  program::SiteTable sites;
  SiteFinder finder(sites);
  const auto spill_slot = [&](const llvm::MachineOperand& operand) -> Slot* {
    const bool is_slot = operand.isFI() &&
                         function.getFrameInfo().isSpillSlotObjectIndex(operand.getIndex()) &&
                         !function.getFrameInfo().isDeadObjectIndex(operand.getIndex());
    return is_slot ? &slots_[operand.getIndex()] : nullptr;
  };
  for (const llvm::MachineBasicBlock& block : function) {
    std::map<unsigned, Tag> writer_of;  // By vector register.
    for (const llvm::MachineInstr& instruction : block.instrs()) {
      if (instruction.isDebugValue()) {
        if (instruction.getNumDebugOperands() != 1) continue;
        const llvm::MachineOperand& operand = instruction.getDebugOperand(0);
        const auto range = registers.range_of(operand);
        if (Slot* slot = spill_slot(operand))
          slot->variables.push_back(instruction.getDebugVariable());
        if (range && !instruction.isIndirectDebugValue() &&
            is_direct_value(*instruction.getDebugExpression())) {
          locations.by_variable[instruction.getDebugVariable()].push_back(place_in(*range));
        }
        continue;
      }
      const llvm::DILocation* location = instruction.getDebugLoc().get();
      for (const llvm::MachineOperand& operand : instruction.explicit_operands()) {
        const auto range = registers.range_of(operand);
        if (range && operand.isDef() && range->file == program::RegisterFile::vector) {
          for (unsigned word = 0; word < range->count; ++word) {
            writer_of[range->first + word] =
                instruction.memoperands_empty() || !instruction.getOperand(1).isFI()
                    ? tag_of(location)
                    : kNoTag;
          }
        }
        Slot* slot = spill_slot(operand);
        if (slot == nullptr) continue;
        if (const std::uint32_t line = sites[finder.site_of(location)].line)
          slot->lines.insert(line);
        const auto stored =
            instruction.mayStore() ? registers.range_of(instruction.getOperand(0)) : std::nullopt;
        for (unsigned word = 0; stored && word < stored->count; ++word)
          slot->values.push_back(writer_of[stored->first + word]);
      }
    }
  }
}

void DebugValues::place_spills(const llvm::MachineFunction& function, Locations& locations) const {
  for (const auto& [index, slot] : slots_) {
    if (function.getFrameInfo().isDeadObjectIndex(index)) continue;
    const program::Place place{
        program::Home::scratch,
        "scratch+" + std::to_string(function.getFrameInfo().getObjectOffset(index)),
        {},
        {slot.lines.begin(), slot.lines.end()}};
    for (const Tag tag : slot.values) {
      if (tag != kNoTag) locations.by_tag[tag].push_back(place);
    }
    for (const llvm::DIVariable* variable : slot.variables)
      locations.by_variable[variable].push_back(place);
  }
}

}  // namespace clscope::frontend
