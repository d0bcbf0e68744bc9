#include "frontend/amdgpu/machine_instruction.h"

#include <llvm/ADT/STLExtras.h>

namespace clscope::frontend {
namespace {

using llvm::StringRef;
using program::AluClass;
using program::Unit;

bool starts_with_any(StringRef name, std::initializer_list<StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
}

Unit unit_of(StringRef name) {
  if (name.starts_with("V_")) return Unit::vector_alu;
  if (name.starts_with("DS_")) return Unit::lds;
  if (name.starts_with("IMAGE_")) return Unit::texture;
  if (starts_with_any(name, {"BUFFER_", "GLOBAL_", "FLAT_", "SCRATCH_"})) {
    return name.contains("INV") || name.starts_with("GLOBAL_WB") ? Unit::other
                                                                 : Unit::vector_memory;
  }
  if (starts_with_any(name, {"S_LOAD_", "S_BUFFER_LOAD_"})) return Unit::scalar_memory;
  if (starts_with_any(name, {"S_BRANCH", "S_CBRANCH", "S_SETPC"})) return Unit::branch;
  if (name == "S_BARRIER" || name.starts_with("S_BARRIER_WAIT")) return Unit::barrier;
  if (starts_with_any(name, {"S_WAITCNT_DEPCTR", "S_WAIT_ALU", "S_NOP", "S_CLAUSE", "S_DELAY_ALU",
                             "S_ENDPGM", "S_SENDMSG", "S_INST_PREFETCH", "S_SET_INST_PREFETCH",
                             "S_BARRIER_SIGNAL", "S_SETPRIO", "S_DCACHE", "S_TRAP"})) {
    return Unit::other;
  }
  if (name.starts_with("S_WAIT")) return Unit::wait;
  return name.starts_with("S_") ? Unit::scalar_alu : Unit::other;
}

AluClass alu_class_of(StringRef name) {
  name.consume_front("V_");
  if (name.starts_with("DUAL_")) return AluClass::dual;
  const bool is_transcendental =
      starts_with_any(name, {"EXP_", "LOG_", "RCP_", "RSQ_", "SQRT_", "SIN_", "COS_", "S_"});
  if (name.contains("F64")) {
    if (is_transcendental) return AluClass::fp64_transcendental;
    return starts_with_any(name, {"MUL_", "FMA", "DIV_FMAS", "TRIG_"}) ? AluClass::fp64_fma
                                                                       : AluClass::fp64_add;
  }
  if (is_transcendental) return AluClass::transcendental;
  if (starts_with_any(name, {"MAD_U64", "MAD_I64", "MAD_CO_"})) return AluClass::multiply64;
  if (starts_with_any(name, {"MUL_LO_U32", "MUL_LO_I32", "MUL_HI_U32", "MUL_HI_I32"}) &&
      !name.contains("24")) {
    return AluClass::multiply32;
  }
  if (name.contains("_B64") || name.contains("_I64") || name.contains("_U64"))
    return AluClass::wide_integer;
  if (name.starts_with("CVT_")) return AluClass::convert;
  if (name.contains("F16")) return AluClass::fp16;
  return starts_with_any(name, {"FMA", "DIV_FMAS"}) ? AluClass::fused_fma32 : AluClass::simple;
}

// The number after `label`, in decimal or with 0x.
std::optional<unsigned> number_after(StringRef text, StringRef label) {
  const std::size_t at = text.find(label);
  if (at == StringRef::npos) return std::nullopt;
  text = text.drop_front(at + label.size());
  unsigned number = 0;
  return text.consumeInteger(0, number) ? std::nullopt : std::optional(number);
}

void read_wait(StringRef text, program::WaitCounts& wait) {
  const auto set = [&](std::uint8_t& counter, StringRef label) {
    if (const auto count = number_after(text, label)) counter = *count;
  };
  set(wait.vector_loads, "vmcnt(");
  set(wait.lds_and_scalar, "lgkmcnt(");
  set(wait.vector_stores, "s_waitcnt_vscnt null, ");
  set(wait.vector_loads, "s_wait_loadcnt ");
  set(wait.vector_loads, "s_wait_samplecnt ");
  set(wait.vector_stores, "s_wait_storecnt ");
  set(wait.lds, "s_wait_dscnt ");
  set(wait.scalar, "s_wait_kmcnt ");
  for (const auto& [label, counter] : {std::pair{"s_wait_loadcnt_dscnt ", &wait.vector_loads},
                                       std::pair{"s_wait_storecnt_dscnt ", &wait.vector_stores}}) {
    if (const auto both = number_after(text, label)) {
      *counter = *both >> 8 & 0x3f;
      wait.lds = *both & 0x3f;
    }
  }
}

}  // namespace

void classify(StringRef opcode, program::MachineInstruction& instruction) {
  instruction.unit = unit_of(opcode);
  if (instruction.unit == Unit::vector_alu) instruction.alu = alu_class_of(opcode);
}

void read_text(program::MachineInstruction& instruction) {
  const StringRef text = instruction.text;
  if (instruction.unit == Unit::wait) read_wait(text, instruction.wait);
  if (instruction.unit == Unit::vector_memory &&
      instruction.memory.kind == program::AccessKind::load) {
    instruction.memory.bypasses_first_cache =
        text.contains(" glc") || text.contains("SCOPE_DEV") || text.contains("SCOPE_SYS");
  }
}

}  // namespace clscope::frontend
