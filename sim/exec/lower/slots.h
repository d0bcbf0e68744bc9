// Register allocation for the interpreter, by linear scan: gives each value a slot in the wave's
// register file, reusing slots so that the file stays in the host's first-level cache.
#pragma once

#include <vector>

#include "sim/exec/lower/selection.h"

namespace clscope::sim {

struct Slots {
  std::vector<Slot> of_value;
  Slot all_lanes = 0;             // A fixed mask with every lane set.
  Slot saved_condition = 0;       // Keeps a branch's mask while the moves of its phis overwrite it.
  Slot spare = 0;                 // Large enough for any value, to break a cycle of moves.
  std::uint32_t fixed_bytes = 0;  // The fixed values come first.
  std::uint32_t total_bytes = 0;
};

Slots assign_slots(const program::WaveCode& code, const Selection& selection, const Loops& loops);

}  // namespace clscope::sim
