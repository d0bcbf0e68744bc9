// Gives each temp of scheduled code its register, in the channel that the scheduler chose.
#pragma once

#include "frontend/vliw/scheduler.h"

namespace clscope::frontend::vliw {

// Issue n of the kernel reads at position 2n and writes at 2n + 1.
struct Segment {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

struct Storage {
  enum class Kind : std::uint8_t { none, forwarded, clause_temporary, general };
  Kind kind = Kind::none;
  std::uint32_t number = 0;
  std::int8_t forwarded_from = kNotForwarded;  // A slot, when some use is forwarded.
  Few<Segment, 1> segments;                    // Where it takes a register.
  double weight = 0;                           // Its uses, with those in loops counted more.
};

struct Allocation {
  std::vector<Storage> temps;
  std::uint32_t registers = 0;
  std::vector<std::uint16_t> live_registers;  // By issue.
  bool fits = true;
};

// When more than `limit` registers would be needed, gives the segments alone.
Allocation allocate(const Code& code, const Schedule& schedule, const program::VliwRules& rules,
                    std::uint32_t limit);

// The temps below `candidates` to spill, so that at most `capacity` are ever live.
std::vector<TempId> choose_spills(const Code& code, const Allocation& allocation, TempId candidates,
                                  std::uint32_t capacity);

}  // namespace clscope::frontend::vliw
