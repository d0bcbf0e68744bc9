// The back end for the host's processor: turns the executor's plan into x86-64 code.
#pragma once

#include <string>

#include "program/host_plan.h"

namespace clscope::frontend::host {

// If `object_file` is given, the code is also saved there, for a disassembler. Throws
// std::runtime_error.
program::HostCode compile(const program::HostPlan& plan, const std::string& support_folder,
                          const std::string& object_file);

}  // namespace clscope::frontend::host
