// What the search for homes needs of LLVM's machine code besides its text: its blocks, and its ties
// to the wave code.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "program/machine_code.h"

namespace clscope::frontend::homes {

// An instruction, or with no position a note that some registers are undefined from here on.
struct FlowStep {
  std::uint32_t position = program::kNone;
  std::uint32_t tag = 0;  // Of the IR instruction that it comes from; 0 if that is not known.
  // The undefined registers, or all those that an instruction which indexes registers may reach.
  std::optional<program::RegisterRange> registers;
  bool uses_spill_slot = false;
};

// Its successors are those of a lane, which skips a block in which it is inactive even if the wave
// does not.
struct FlowBlock {
  std::vector<FlowStep> steps;
  std::vector<std::uint32_t> successors;
  program::BlockId starts = program::kNone;  // The block of wave code that starts here, if any.
  std::uint32_t first_position = program::kNone;
};

struct MachineFlow {
  std::vector<FlowBlock> blocks;  // The kernel starts at the first.
  std::unordered_map<std::uint32_t, std::vector<program::ValueId>> values_by_tag;
};

}  // namespace clscope::frontend::homes
