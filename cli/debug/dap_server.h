// clscope debug --dap: the debugger as an adapter of the Debug Adapter Protocol, on standard input
// and output.
#pragma once

#include "cli/arguments.h"

namespace clscope::cli::dap {

// Returns when the editor disconnects or goes away, which ends the program. The launch request may
// name the target in place of the command line.
void serve(const Arguments& arguments);

}  // namespace clscope::cli::dap
