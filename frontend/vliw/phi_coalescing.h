// Removes the copies that lowering made for phis, where the operation that computes a value can
// write the phi's register itself. It runs between the channel constraints and scheduling.
#pragma once

#include "frontend/vliw/code.h"

namespace clscope::frontend::vliw {

// Returns, for each virtual register, the one that now holds its value.
std::vector<VregId> coalesce_phis(VliwCode& code);

}  // namespace clscope::frontend::vliw
