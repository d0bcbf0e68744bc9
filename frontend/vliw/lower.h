// Turns wave code into TeraScale operations, with copies in place of phis and nothing unused.
// Addresses take only the low half of a 64-bit value, so the high half of their arithmetic dies.
#pragma once

#include <optional>

#include "frontend/vliw/code.h"
#include "frontend/vliw/memory_plan.h"

namespace clscope::frontend::vliw {

struct Lowered {
  Code code;
  std::vector<std::optional<Halves>> values;  // By ValueId.
};

Lowered lower(const program::Kernel& kernel, const program::VliwRules& rules,
              const MemoryPlan& plan);

}  // namespace clscope::frontend::vliw
