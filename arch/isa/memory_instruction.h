// The parts of a GCN or RDNA memory instruction, whichever generation's syntax it is in.
#pragma once

#include <optional>

#include "arch/isa/assembly.h"
#include "program/wave_code.h"

namespace clscope::arch::isa {

struct MemoryInstruction {
  enum class Path : std::uint8_t { scalar, buffer, flat, global, scratch, ds, image };

  Path path = Path::global;
  program::AccessKind kind = program::AccessKind::load;
  program::AtomicOp atomic = program::AtomicOp::add;
  unsigned bytes = 4;  // At each address. An image instruction has its own modifiers for this.
  bool is_signed = false;
  // A narrow load or store may use one half of a register, and leave the other as it is.
  Operand::Half half = Operand::Half::whole;
  // In bytes, one for each address: ds_read2 and ds_write2 have two.
  std::vector<std::int64_t> offsets;

  std::vector<std::uint32_t> results;  // Registers. They are scalar only on the scalar path.
  // Vector registers. A compare-and-swap has the expected value first, as wave code does.
  std::vector<std::uint32_t> data;
  Operand address;        // In vector registers.
  Operand base;           // In scalar registers: an address, or a buffer's or image's descriptor.
  Operand scalar_offset;  // For an image, the sampler.
};

// Nothing for any other instruction, or for one that neither back end emits.
std::optional<MemoryInstruction> memory_instruction_of(const Assembly& assembly, const Chip& chip);

}  // namespace clscope::arch::isa
