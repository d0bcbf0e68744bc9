// Says where on the card something is. Both throw DebugError.
#pragma once

#include "runtime/debug/inspection/viewpoint.h"

namespace clscope::runtime::debug {

// For `where`:
//   sum is in v4 (vector-register) at line 12.
//   Each work-item has its own copy in a vector register.
std::string describe_place(const Viewpoint& view, const std::string& expression, const Term& term);

// For `lds`: an array's elements, or the lanes' addresses, with a line for each bank.
//   bank 0: [0] 1.5, [32] 2
std::string describe_banks(const Viewpoint& view, const std::string& expression, const Term& term);

}  // namespace clscope::runtime::debug
