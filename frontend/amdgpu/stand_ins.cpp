#include "frontend/amdgpu/stand_ins.h"

#include <algorithm>

#include "arch/isa/opcodes.h"

namespace clscope::frontend {
namespace {

namespace isa = arch::isa;
using program::Access;
using program::MachineInstruction;

// The stand-in for a direct load is a load into a register, a wait, and a store to the LDS. The
// load loses its register, and the other two go.
void fetch_direct(program::MachineCode& code, std::vector<MachineInstruction>& instructions,
                  const auto& is_direct) {
  std::vector<MachineInstruction> kept;
  bool is_between = false;
  for (MachineInstruction& instruction : instructions) {
    if (is_direct(instruction)) {
      is_between = isa::unit_of(instruction) != isa::Unit::lds;
      if (!is_between) {
        for (const program::AccessPart& part : instruction.memory.parts)
          code.omitted.push_back({part, program::Omission::direct_to_lds});
        kept.back().stepped_as = program::stepped_texts(kept.back());
        kept.back().stepped_as.push_back(instruction.text);
        continue;
      }
      instruction.stepped_as = {instruction.text};
      const std::size_t destination = instruction.text.find(' ');
      instruction.text.erase(destination, instruction.text.find(',') + 1 - destination) += " lds";
      instruction.writes.clear();
    }
    if (!is_between || isa::unit_of(instruction) != isa::Unit::wait ||
        instruction.wait.vector_loads == program::WaitCounts::kAny ||
        instruction.wait.lds_and_scalar != program::WaitCounts::kAny) {
      kept.push_back(std::move(instruction));
    }
  }
  instructions = std::move(kept);
}

// With the wait gone, a direct load must be made to land before other waves may read it.
void wait_before_barrier(program::MachineCode& code, std::vector<MachineInstruction>& instructions,
                         homes::Holdings& holdings) {
  const auto barrier = std::ranges::find(instructions, isa::Unit::barrier, isa::unit_of);
  if (barrier == instructions.end()) return;
  MachineInstruction wait = *barrier;
  wait.stepped_as.clear();
  wait.opcode = "S_WAITCNT";
  wait.wait.vector_loads = 0;
  wait.text = "s_waitcnt vmcnt(0)";
  barrier->label.clear();
  for (program::MachineBlock& block : code.blocks) {
    const auto move_target = [&](std::uint32_t& target) {
      if (target != program::kNone && target > wait.position) ++target;
    };
    move_target(block.trip_start);
    for (MachineInstruction& later : block.instructions) {
      later.position += later.position >= wait.position ? 1 : 0;
      move_target(later.jump);
    }
  }
  holdings.make_room(wait.position);
  instructions.insert(barrier, wait);
}

}  // namespace

void replace_stand_ins(program::Kernel& kernel, homes::Holdings& holdings) {
  const std::vector<Access>& accesses = kernel.code.accesses;
  const auto access_of = [&](const MachineInstruction& instruction) {
    const std::vector<program::AccessPart>& parts = instruction.memory.parts;
    return parts.empty() ? Access() : accesses[parts.front().access];
  };
  const bool has_direct = std::ranges::any_of(accesses, &Access::is_direct_to_lds);
  for (program::MachineBlock& block : kernel.machine.blocks) {
    for (MachineInstruction& instruction : block.instructions) {
      if (access_of(instruction).space != program::Space::gds) continue;
      instruction.memory.in_gds = true;
      instruction.text += " gds";
    }
    if (!has_direct) continue;
    fetch_direct(kernel.machine, block.instructions, [&](const MachineInstruction& instruction) {
      return access_of(instruction).is_direct_to_lds;
    });
    wait_before_barrier(kernel.machine, block.instructions, holdings);
  }
}

}  // namespace clscope::frontend
