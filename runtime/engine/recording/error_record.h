// Turns a kernel error into its record, with all that a user needs to act on it.
#pragma once

#include "results/run.h"
#include "runtime/engine/commands/kernel_launch.h"
#include "runtime/engine/settings.h"

namespace clscope::runtime {

results::Error error_record(const sim::KernelError& error);

// Adds the text of the error's lines, the launch's number and arguments, and the commands that
// capture and debug that launch.
void add_launch_to_error(const KernelLaunch& work, const Settings& settings, results::Error& error);

}  // namespace clscope::runtime
