// Finds every stretch of the listing over which a value of the wave code is in a GPR, a clause
// temporary, PV or PS, a spill slot or the constant cache.
#pragma once

#include "frontend/vliw/lower.h"
#include "frontend/vliw/spills.h"

namespace clscope::frontend::vliw {

// A kernel after scheduling and allocation.
struct AllocatedKernel {
  const VliwCode& code;
  const std::map<VregId, Spill>& spills;
  const std::vector<VregId>& coalesced;
  const BundleSchedule& schedule;
  const Allocation& allocation;
  const program::MachineCode& machine;
};

std::vector<program::HeldPiece> find_held(const program::WaveCode& wave,
                                          const LoweredKernel& lowered,
                                          const AllocatedKernel& allocated);

}  // namespace clscope::frontend::vliw
