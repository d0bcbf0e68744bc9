// Instruction selection for the interpreter: picks each instruction's handler, by which of its
// operands vary between lanes, and adds the broadcasts and index patterns that those handlers need.
// Each task that it gives becomes one step.
#pragma once

#include <vector>

#include "sim/exec/interpreter/handlers.h"
#include "sim/exec/lower/specialise.h"

namespace clscope::sim {

// How a value is kept: once for all lanes, as an array of 32 or 64 bits for each lane, or as an
// index pattern. `fixed` is a scalar that holds for the whole launch.
enum class SlotKind : std::uint8_t { fixed, scalar, lanes_32, lanes_64, pattern };

struct Task {
  Handler run = nullptr;
  const program::Instruction* instruction = nullptr;  // Null for a broadcast or a pattern.
  std::vector<program::ValueId> operands;
  program::ValueId result = program::kNone;
  unsigned result_count = 1;
};

struct Selection {
  // By value: the kernel's own, and then those that broadcasts and index patterns give.
  std::vector<SlotKind> slot_kinds;
  std::vector<Task> prologue;  // Computes the fixed values.
  std::vector<std::vector<Task>> blocks;
  program::ValueId uniform_pattern =
      program::kNone;  // The pattern of an index that is 0 in every lane.
};

// Without `shares_patterns`, an instruction's broadcasts and patterns stand just before it, and
// serve nothing else.
Selection select_handlers(const SpecialisedKernel& kernel, const Loops& loops,
                          const Handlers& handlers, bool shares_patterns);

}  // namespace clscope::sim
