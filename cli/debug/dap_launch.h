// What an editor's launch request means, in terms of the command line of clscope debug.
#pragma once

#include "cli/arguments.h"
#include "cli/debug/breakpoint_list.h"
#include "cli/debug/dap_messages.h"

namespace clscope::cli::dap {

// Takes on the request's folder and environment, which the program then inherits, and gives the
// command line with the rest of the request added. Throws std::runtime_error.
Arguments adopt_launch_request(const Arguments& own, const RequestArguments& request);

// The text files that the command line names, such as a launch file or a script. A kernel may be
// written in one.
std::vector<debug::Breakpoint> text_files_in(const Arguments& arguments);

}  // namespace clscope::cli::dap
