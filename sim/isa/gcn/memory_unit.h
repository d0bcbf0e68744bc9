// Carries out a wave's memory instructions: it forms each lane's address as the instruction's path
// does, and moves the data between registers and the group's memory.
#pragma once

#include "arch/isa/memory_instruction.h"
#include "sim/isa/gcn/registers.h"
#include "sim/isa/group_memory.h"

namespace clscope::sim::gcn {

// A buffer descriptor's last word has this bit, ADD_TID_ENABLE, if it describes scratch memory.
inline constexpr std::uint32_t kScratchDescriptor = 1 << 23;

// Where the table of addresses that a loader would fill in seems to be. It has 8 bytes for each of
// Program::data, and no host address is so high.
inline constexpr std::uint64_t kGlobalOffsetTable = 0xfffe000000000000;

class MemoryUnit {
 public:
  MemoryUnit(GroupMemory& memory, Registers& registers, std::uint32_t first_work_item)
      : memory_(memory), registers_(registers), first_work_item_(first_work_item) {}

  void run(const arch::isa::MemoryInstruction& instruction, const arch::isa::Assembly& assembly);
  // Of one of Program::data.
  std::uint64_t address_of_data(std::size_t index) const;

 private:
  using Instruction = arch::isa::MemoryInstruction;

  MemoryAddress address_of(const Instruction& instruction, unsigned lane, bool in_gds) const;
  std::uint32_t load_word(const Instruction& instruction, MemoryAddress at) const;
  void load_scalars(const Instruction& instruction);
  void move(const Instruction& instruction, MemoryAddress at, unsigned lane);
  void update(const Instruction& instruction, MemoryAddress at, unsigned lane);
  void move_texel(const Instruction& instruction, const arch::isa::Assembly& assembly,
                  unsigned lane);

  GroupMemory& memory_;
  Registers& registers_;
  std::uint32_t first_work_item_;
};

}  // namespace clscope::sim::gcn
