// What one access costs the LDS. Lanes are taken 128 bytes at a time; a bank gives one dword in a
// clock, so the fullest bank sets the time. Lanes that read or write one dword share its turn, but
// each lane of an atomic needs its own.
#pragma once

#include "arch/device.h"
#include "sim/exec/launch/execution.h"

namespace clscope::sim::timing {

struct LdsCost {
  std::uint32_t clocks = 0;
  std::uint32_t ideal_clocks = 0;  // Without conflicts.
};

LdsCost lds_cost(const arch::Device& device, const AccessRecord& access, program::AccessKind kind,
                 bool compares);

}  // namespace clscope::sim::timing
