// What one instruction costs a wave that has the SIMD to itself. It follows from the opcode's unit
// and rate class, the card's rates, and the family's rules of issue.
#pragma once

#include "arch/isa/opcodes.h"
#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

struct IssueCost {
  Tick interval = 0;  // Until the wave can issue its next instruction.
  Tick latency = 0;   // Until an instruction can use its result.
  // For how long it keeps each ALU from other waves.
  Tick vector_busy = 0;
  Tick transcendental_busy = 0;
  Tick scalar_busy = 0;
};

IssueCost issue_cost(const arch::Device& device, const program::MachineInstruction& instruction);

}  // namespace clscope::sim::timing
