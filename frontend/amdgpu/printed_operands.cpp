#include "frontend/amdgpu/printed_operands.h"

#include <llvm/ADT/StringRef.h>

#include <optional>

#include "arch/isa/opcodes.h"

namespace clscope::frontend {
namespace {

namespace isa = arch::isa;

// The number after the last `label`, in decimal or with 0x.
std::optional<unsigned> number_after(llvm::StringRef text, llvm::StringRef label) {
  const std::size_t at = text.rfind(label);
  if (at == llvm::StringRef::npos) return std::nullopt;
  text = text.drop_front(at + label.size());
  unsigned number = 0;
  return text.consumeInteger(0, number) ? std::nullopt : std::optional(number);
}

program::WaitCounts wait_counts_of(const isa::Opcode& opcode, llvm::StringRef text) {
  program::WaitCounts wait;
  // As in "s_waitcnt vmcnt(1) lgkmcnt(0)".
  if (const auto count = number_after(text, "vmcnt(")) wait.vector_loads = *count;
  if (const auto count = number_after(text, "lgkmcnt(")) wait.lds_and_scalar = *count;
  // The other waits have their count as the last operand.
  std::optional<unsigned> count = number_after(text, " ");
  if (!count) return wait;
  if (opcode.has(isa::kWaitsForLds)) {
    // A second counter's count is in the byte above that of the LDS.
    wait.lds = *count & 0x3f;
    count = *count >> 8 & 0x3f;
  }
  if (opcode.has(isa::kWaitsForLoads)) wait.vector_loads = *count;
  if (opcode.has(isa::kWaitsForStores)) wait.vector_stores = *count;
  if (opcode.has(isa::kWaitsForScalarLoads)) wait.scalar = *count;
  return wait;
}

}  // namespace

void read_printed_operands(program::MachineInstruction& instruction) {
  const isa::Opcode opcode = isa::opcode_of(instruction.opcode);
  const llvm::StringRef text = instruction.text;
  if (opcode.unit == isa::Unit::wait) instruction.wait = wait_counts_of(opcode, text);
  if (opcode.unit == isa::Unit::vector_memory &&
      instruction.memory.kind == program::AccessKind::load) {
    // RDNA 4 has scopes in place of the bit for "globally coherent".
    instruction.memory.bypasses_first_cache =
        text.contains(" glc") || text.contains("SCOPE_DEV") || text.contains("SCOPE_SYS");
  }
}

}  // namespace clscope::frontend
