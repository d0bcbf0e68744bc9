// What one instruction costs on each family, when its wave has the SIMD to itself.
#pragma once

#include "program/machine_code.h"
#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

struct IssueCost {
  Tick interval = 0;  // Until the wave can issue its next instruction.
  Tick latency = 0;   // Until an instruction can use its result.
  Tick vector = 0;    // For which it keeps each unit from other waves.
  Tick side = 0;
  Tick scalar = 0;
};

IssueCost issue_cost(const arch::Device& device, const program::MachineInstruction& instruction);

}  // namespace clscope::sim::timing
