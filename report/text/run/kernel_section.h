// One kernel of a run: its time and what bounds it, then its findings, hot lines and variables.
//
// matmul on Radeon HD 5870: 1.24 ms (1,054,000 cycles)
//   Bound by   lds: ...
//   Occupancy  24 of 32 waves per CU, limited by lds; 21.5 achieved
#pragma once

#include "report/text/run/run_view.h"

namespace clscope::report {

std::string kernel_section(const RunView& view, const results::KernelSummary& summary);

}  // namespace clscope::report
