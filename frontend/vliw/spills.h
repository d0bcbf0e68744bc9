// Spilling, for a kernel that needs more GPRs than it may have. compile.cpp chooses spills from a
// failed allocation, inserts them into a fresh copy of the code, and schedules again.
#pragma once

#include <map>

#include "frontend/vliw/allocator.h"

namespace clscope::frontend::vliw {

struct Spill {
  std::uint32_t offset = 0;  // In scratch.
  // The short-lived virtual registers that replace it, one for each write and each reload.
  std::vector<VregId> replacements;
};

// Picks virtual registers to spill, so that at most `capacity` are live at any point. Those with
// the least weight for the length of their live range go first. Only ids below `candidates` are
// picked: the later ones were made for this attempt alone.
std::vector<VregId> choose_spills(const VliwCode& code, const Allocation& allocation,
                                  VregId candidates, std::uint32_t capacity);

// Stores each of `spills` where it is computed, and loads it where it is used. Fills in their
// replacements.
void insert_spills(VliwCode& code, std::map<VregId, Spill>& spills);

}  // namespace clscope::frontend::vliw
