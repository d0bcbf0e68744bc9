// Reads a kernel's listing for the waves of a group, each instruction when a wave first reaches it.
#pragma once

#include <optional>
#include <vector>

#include "arch/isa/meaning.h"
#include "arch/isa/memory_instruction.h"
#include "program/program.h"

namespace clscope::sim::gcn {

// If it has neither a meaning nor a memory operation, it controls the wave.
struct Decoded {
  arch::isa::Assembly assembly;
  std::optional<arch::isa::Meaning> meaning;
  std::optional<arch::isa::MemoryInstruction> memory;
};

class Decoder {
 public:
  // `data_addresses` has the address of each of Program::data.
  Decoder(const program::Program& program, const program::Kernel& kernel,
          std::vector<std::uint64_t> data_addresses);

  const arch::isa::Chip& chip() const { return chip_; }
  // The first instruction at a position or after it. Throws StepError past the last.
  const program::MachineInstruction& from(std::uint32_t position) const;
  // One, but where the listing has one instruction for several: see MachineInstruction::stepped_as.
  const std::vector<Decoded>& decode(const program::MachineInstruction& instruction);

 private:
  void resolve_symbol(arch::isa::Operand& operand) const;

  const program::Program& program_;
  arch::isa::Chip chip_;
  std::vector<std::uint64_t> data_addresses_;
  std::vector<const program::MachineInstruction*> listing_;  // By position. It may have gaps.
  std::vector<std::vector<Decoded>> decoded_;
};

}  // namespace clscope::sim::gcn
