#include "frontend/listing.h"

#include <fmt/core.h>

#include <algorithm>

namespace clscope::frontend {

std::string listing_of(const program::Program& program) {
  std::string text;
  for (const program::Kernel& kernel : program.kernels) {
    const program::Resources& needs = kernel.resources;
    text += fmt::format(
        "{}:\n; {} vector registers, {} scalar registers, {} bytes of LDS, {} bytes of scratch\n",
        kernel.name, needs.vector_registers, needs.scalar_registers, needs.lds_bytes,
        needs.scratch_bytes);
    std::vector<const program::MachineInstruction*> code;
    for (const program::MachineBlock& block : kernel.machine.blocks) {
      for (const program::MachineInstruction& each : block.instructions) code.push_back(&each);
    }
    std::ranges::sort(code, {}, &program::MachineInstruction::position);
    for (const program::MachineInstruction* each : code) {
      if (!each->label.empty()) text += each->label + ":\n";
      text +=
          each->site == program::SiteId::none
              ? fmt::format("  {}\n", each->text)
              : fmt::format("  {:60} ; {}\n", each->text, kernel.code.sites.name_of(each->site));
    }
    text += '\n';
  }
  return text;
}

}  // namespace clscope::frontend
