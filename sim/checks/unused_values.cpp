#include "sim/checks/unused_values.h"

#include <limits>

#include "program/wave_builder.h"

namespace clscope::sim {
namespace {

using program::Instruction;
using program::kNone;
using program::ValueId;

ValueId subject_of(const Instruction& instruction, const program::Kernel& kernel) {
  return instruction.op == program::Op::notify ? kernel.notifications[instruction.immediate].subject
                                               : kNone;
}

// By value. A notification does not count as a use.
std::vector<bool> used_values(const program::Kernel& kernel) {
  program::WaveCode code = kernel.code;
  for (program::Block& block : code.blocks) {
    std::erase_if(block.instructions,
                  [&](const Instruction& each) { return subject_of(each, kernel) != kNone; });
  }
  program::remove_dead_code(code);
  std::vector<bool> is_used(code.values.size());
  for (const program::Block& block : code.blocks) {
    for (const program::Phi& phi : block.phis) {
      for (const program::Incoming& incoming : phi.incoming) is_used[incoming.value] = true;
    }
    for (const Instruction& each : block.instructions) {
      for (const ValueId operand : each.operands) is_used[operand] = true;
    }
  }
  return is_used;
}

}  // namespace

void excuse_unused_values(program::Kernel& kernel) {
  constexpr unsigned kMostElements = std::numeric_limits<decltype(program::Access::unused)>::digits;
  const std::vector<bool> is_used = used_values(kernel);
  for (program::Block& block : kernel.code.blocks) {
    std::erase_if(block.instructions, [&](const Instruction& each) {
      const ValueId subject = subject_of(each, kernel);
      return subject != kNone && !kernel.code.values[subject].is_constant && !is_used[subject];
    });
    for (const Instruction& each : block.instructions) {
      if (each.op != program::Op::load || each.result_count > kMostElements) continue;
      for (unsigned element = 0; element < each.result_count; ++element) {
        if (!is_used[each.result + element])
          kernel.code.accesses[each.immediate].unused |= 1U << element;
      }
    }
  }
}

}  // namespace clscope::sim
