// Instruction selection for memory: turns an access of the wave code into fetches, stores, LDS or
// GDS operations, or moves to and from an array in registers, as the memory plan has decided.
// lower.cpp calls it.
#pragma once

#include <span>

#include "frontend/vliw/builder.h"
#include "frontend/vliw/memory_plan.h"

namespace clscope::frontend::vliw {

// Returns the instruction's results. An atomic whose result is not used gets the form that returns
// nothing.
std::vector<DwordPair> lower_access(VliwBuilder& b, const program::Instruction& instruction,
                                    const program::Access& access, const AccessRoute& route,
                                    std::span<const DwordPair> in, bool result_is_used);

}  // namespace clscope::frontend::vliw
