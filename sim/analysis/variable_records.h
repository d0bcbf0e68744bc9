// The records of where a kernel's variables live, what it spills, and what fills its registers.
#pragma once

#include "program/program.h"
#include "results/kernel.h"

namespace clscope::sim::analysis {

// Fills in `variables`, `spills` and `peak`.
void add_variable_records(const program::Kernel& kernel, bool is_vliw, results::Kernel& record);

}  // namespace clscope::sim::analysis
