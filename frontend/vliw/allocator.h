// Register allocation, after scheduling. The scheduler has chosen each virtual register's channel,
// so this picks only the GPR: the lowest one in which that channel is free. A value that stays
// within one ALU clause gets a clause temporary if it can, since those do not limit occupancy.
#pragma once

#include "frontend/vliw/bundle_scheduler.h"

namespace clscope::frontend::vliw {

// A part of a live range, with both ends included. The kernel's nth ScheduledInstruction reads at
// position 2n and writes at 2n + 1.
struct LiveSegment {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

// Where one virtual register is. A `forwarded` one is read only from PV or PS, the previous
// bundle's results, and takes no register.
struct RegisterAssignment {
  enum class Kind : std::uint8_t { none, forwarded, clause_temporary, general };
  Kind kind = Kind::none;
  // Of the GPR or the clause temporary.
  std::uint32_t number = 0;
  // The slot that computes it, if some use reads it from PV or PS.
  std::int8_t forwarded_from = kNotForwarded;
  // Its live range.
  SmallVector<LiveSegment, 1> segments;
  // The cost of spilling it: its reads and writes, each counted 8 times more for each loop around
  // it.
  double weight = 0;
};

struct Allocation {
  std::vector<RegisterAssignment> vregs;
  std::uint32_t registers = 0;
  // The GPRs in use at each ScheduledInstruction.
  std::vector<std::uint16_t> live_registers;
  bool fits = true;
};

// If more than `limit` GPRs are needed, `fits` is false. Only the live ranges and the weights are
// then complete, which is what choose_spills needs.
Allocation allocate(const VliwCode& code, const BundleSchedule& schedule,
                    const program::VliwRules& rules, std::uint32_t limit);

}  // namespace clscope::frontend::vliw
