// A specialised kernel as a list of tasks, each of which becomes one step.
#pragma once

#include <vector>

#include "sim/exec/interpreter/handlers.h"
#include "sim/exec/lower/specialise.h"

namespace clscope::sim {

// The sizes of slot. `fixed` is a scalar that holds for the whole launch.
enum class Storage : std::uint8_t { fixed, scalar, lanes_32, lanes_64, spread };

struct Task {
  Handler run = nullptr;
  const program::Instruction* instruction = nullptr;  // Null for a broadcast or a spread.
  std::vector<program::ValueId> operands;
  program::ValueId result = program::kNone;
  unsigned result_count = 1;
};

// Its values are the kernel's, and then those that broadcasts and spreads give.
struct Schedule {
  std::vector<Storage> storage;
  std::vector<Task> prologue;  // Computes the fixed values.
  std::vector<std::vector<Task>> blocks;
  program::ValueId no_spread = program::kNone;  // The spread of an index that is 0 in every lane.
};

Schedule schedule(const SpecialisedKernel& kernel, const Loops& loops, const Handlers& handlers);

}  // namespace clscope::sim
