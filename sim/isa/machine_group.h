// One work-group, run through its machine code an instruction at a time, with real register files,
// `exec`, LDS and scratch. It need not be quick: ordinary runs never use it.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <vector>

#include "program/location.h"
#include "sim/isa/group_memory.h"

namespace clscope::sim {

// The machine code cannot be stepped. The message names the opcode or operand.
class StepError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class MachineWave {
 public:
  enum class Status : std::uint8_t { running, at_barrier, finished };

  virtual ~MachineWave() = default;
  // Runs the next instruction. After a barrier, the wave must not be stepped again until every
  // other wave has also passed one or finished. Throws StepError.
  virtual Status step() = 0;
  // The MachineInstruction::position of the next instruction.
  virtual std::uint32_t position() const = 0;
  // The lanes that are active for the next instruction.
  virtual std::uint64_t exec() const = 0;
  // False for a TeraScale temporary, PV or PS that the clause has not written.
  virtual bool holds_value(const program::Location& /*location*/) const { return true; }
  virtual std::uint32_t read(const program::Location& location, unsigned lane) const = 0;
  virtual void write(const program::Location& location, unsigned lane, std::uint32_t bits) = 0;
};

using MachineWaves = std::vector<std::unique_ptr<MachineWave>>;

// The waves of the memory's group, as the hardware starts them. They must not outlive the memory.
MachineWaves start_gcn_waves(GroupMemory& memory);
MachineWaves start_terascale_waves(GroupMemory& memory);
// Whichever of those the kernel's machine code is for.
MachineWaves start_waves(GroupMemory& memory);

bool is_terascale(const program::MachineCode& machine);

}  // namespace clscope::sim
