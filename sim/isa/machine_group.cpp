#include "sim/isa/machine_group.h"

namespace clscope::sim {

bool is_terascale(const program::MachineCode& machine) { return machine.generation == 0; }

MachineWaves start_waves(GroupMemory& memory) {
  return is_terascale(memory.launch().kernel.machine) ? start_terascale_waves(memory)
                                                      : start_gcn_waves(memory);
}

}  // namespace clscope::sim
