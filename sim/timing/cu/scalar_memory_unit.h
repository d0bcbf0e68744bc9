// Loads of one value for a whole wave, which go through the scalar cache. On TeraScale that is the
// constant cache, which ALU clauses read.
#pragma once

#include "sim/timing/cu/wave.h"
#include "sim/timing/memory/memory_system.h"

namespace clscope::sim::timing {

class ScalarMemoryUnit {
 public:
  ScalarMemoryUnit(const arch::Device& device, MemorySystem& memory, std::uint32_t cu)
      : device_(device), memory_(memory), cu_(cu) {}

  PendingAccess load(Wave& wave, const TimedOp& op);
  // Fetches one line of constants for a TeraScale ALU clause.
  PendingAccess lock_constants(const Wave& wave, const TimedOp& op);

 private:
  const arch::Device& device_;
  MemorySystem& memory_;
  std::uint32_t cu_;
};

}  // namespace clscope::sim::timing
