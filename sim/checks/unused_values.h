// A vector operation computes every component, and a vector load reads them all, also those that
// the kernel then ignores. What happens to these is no bug.
#pragma once

#include "program/program.h"

namespace clscope::sim {

// Drops the notifications about values that nothing uses, and fills in Access::unused.
void excuse_unused_values(program::Kernel& kernel);

}  // namespace clscope::sim
