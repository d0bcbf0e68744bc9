// Instruction selection: turns wave code into TeraScale operations, with copies in place of phis,
// and removes dead code. The wave code's pointers have 64 bits and the card's have 32. Accesses use
// only the low half, so the arithmetic on the high half is removed as dead.
#pragma once

#include <optional>

#include "frontend/vliw/code.h"
#include "frontend/vliw/memory_plan.h"

namespace clscope::frontend::vliw {

struct LoweredKernel {
  VliwCode code;
  std::vector<std::optional<DwordPair>> values;  // By ValueId.
};

LoweredKernel lower(const program::Kernel& kernel, const program::VliwRules& rules,
                    const MemoryPlan& plan);

}  // namespace clscope::frontend::vliw
