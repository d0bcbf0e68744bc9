#include "frontend/global_sync.h"

#include <algorithm>

#include "frontend/passes/card_functions.h"

namespace clscope::frontend {

void use_global_wave_sync(program::Kernel& kernel, bool is_vliw) {
  if (!kernel.syncs_all_groups) return;
  const auto uses_counter = [&](const program::MachineInstruction& instruction) {
    if (instruction.memory.parts.empty()) return false;
    const program::Access& access = kernel.code.accesses[instruction.memory.parts.front().access];
    return access.space == program::Space::gds && access.object != program::kNone &&
           kernel.objects[access.object].name == kGroupsArrived;
  };
  for (program::MachineBlock& block : kernel.machine.blocks) {
    std::vector<program::MachineInstruction>& code = block.instructions;
    for (auto each = code.begin();
         (each = std::find_if(each, code.end(), uses_counter)) != code.end();) {
      if (each->memory.kind == program::AccessKind::atomic) {
        each->opcode = is_vliw ? "GLOBAL_WAVE_SYNC" : "DS_GWS_BARRIER";
        each->text = is_vliw ? "GLOBAL_WAVE_SYNC" : "ds_gws_barrier gds";
        each->memory.is_global_sync = true;
        ++each;
        continue;
      }
      kernel.machine.omitted.push_back(
          {each->memory.parts.front(), program::Omission::global_sync});
      const std::string label = each->label;
      each = code.erase(each);
      if (each != code.end() && each->label.empty()) each->label = label;
    }
  }
}

}  // namespace clscope::frontend
