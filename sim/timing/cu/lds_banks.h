// The banks of the LDS, and what one access costs them. Lanes are served 128 bytes at a time. A
// bank gives one dword in a clock, so the bank that is asked for the most dwords sets the time.
// Lanes that read or write the same dword share its clock, but each lane of an atomic needs its
// own.
#pragma once

#include "sim/exec/launch/execution.h"

namespace clscope::sim::timing {

struct LdsCost {
  std::uint32_t clocks = 0;
  std::uint32_t ideal_clocks = 0;  // Without bank conflicts.
};

struct LdsBanks {
  // How many neighbouring lanes are served together, when each moves this many bytes.
  unsigned pass_lanes(unsigned bytes) const;
  LdsCost cost_of(const AccessRecord& access, program::AccessKind kind,
                  bool is_compare_exchange) const;

  std::uint32_t banks = 0;  // A power of two.
  std::uint32_t wave_size = 0;
  // Whether the addresses and data of a write cross a bus, which can be slower than the banks.
  bool has_operand_bus = false;
};

}  // namespace clscope::sim::timing
