#include "sim/isa/machine_group.h"

namespace clscope::sim {

// Only TeraScale code has clauses and bundles.
bool is_terascale(const program::MachineCode& machine) {
  for (const program::MachineBlock& block : machine.blocks) {
    if (!block.instructions.empty())
      return block.instructions.front().opens_clause != program::Clause::none ||
             !block.instructions.front().slots.empty();
  }
  return false;
}

MachineWaves start_waves(GroupMemory& memory) {
  if (is_terascale(memory.launch().kernel.machine)) return start_terascale_waves(memory);
  throw StepError("GCN and RDNA machine code cannot be stepped");
}

}  // namespace clscope::sim
