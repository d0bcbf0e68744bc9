// What in a kernel's wave code must wait for what. A cure may reorder the rest.
#pragma once

#include <unordered_set>

#include "program/wave_code.h"
#include "sim/exec/launch/execution.h"

namespace clscope::sim::advice {

// A loop, or the whole kernel, as a run of blocks.
struct BlockRange {
  program::BlockId first = 0;
  program::BlockId last = 0;
  bool is_loop = false;

  bool holds(program::BlockId block) const { return block >= first && block <= last; }
};

// Each loop stands before those that it is in, and the whole kernel stands last.
std::vector<BlockRange> loops_and_kernel(const program::WaveCode& code);

struct LoadDependences {
  // In one trip, the most loads from memory of which each needs the one before it, for its address
  // or for the branch that leads to it.
  unsigned depth = 0;
  bool chases_pointers = false;  // A load needs one of an earlier trip.
  bool ends_by_data = false;     // Loaded data decides whether there is another trip.
};
// Blocks that never ran do not count.
LoadDependences load_dependences(const program::WaveCode& code, const BlockRange& range,
                                 std::span<const BlockCount> visits);

// The most instructions of the block of which each needs the one before it.
unsigned longest_chain(const program::Block& block);

// The share of the block's instructions that is left without these, and without what only they
// need.
double share_left_without(const program::Block& block,
                          std::unordered_set<const program::Instruction*> gone);

}  // namespace clscope::sim::advice
