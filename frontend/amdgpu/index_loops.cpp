#include "frontend/amdgpu/index_loops.h"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

#include <map>

namespace clscope::frontend {

Tag index_loop_of(const llvm::MachineBasicBlock& block) {
  if (!block.isSuccessor(&block)) return kNoTag;
  const llvm::TargetInstrInfo& opcodes = *block.getParent()->getSubtarget().getInstrInfo();
  Tag first_lane = kNoTag;
  for (const llvm::MachineInstr& instruction : block.instrs()) {
    const llvm::StringRef name = opcodes.getName(instruction.getOpcode());
    const Tag tag = tag_of(instruction.getDebugLoc().get());
    if (name.starts_with("V_READFIRSTLANE")) first_lane = tag;
    // The trip's lanes are picked by one of these. A loop of the source that indexes registers by a
    // uniform value has neither.
    if ((name.contains("SAVEEXEC") || name.starts_with("V_CMPX")) && first_lane != kNoTag)
      return first_lane;
  }
  return kNoTag;
}

void tie_index_loops(program::Kernel& kernel) {
  for (const auto& [wave, machine] : llvm::zip(kernel.code.blocks, kernel.machine.blocks)) {
    std::map<Tag, std::uint32_t> numbers;
    for (const program::MachineInstruction& each : machine.instructions)
      numbers.emplace(each.index_loop, program::kNone);
    std::erase_if(wave.instructions, [&](const program::Instruction& each) {
      return each.op == program::Op::count_indices && !numbers.contains(each.immediate);
    });
    std::uint32_t count = 0;
    for (program::Instruction& each : wave.instructions) {
      if (each.op == program::Op::count_indices)
        numbers[std::exchange(each.immediate, 0)] = count++;
    }
    for (program::MachineInstruction& each : machine.instructions)
      each.index_loop = numbers[each.index_loop];
  }
}

}  // namespace clscope::frontend
