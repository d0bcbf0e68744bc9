// Compiles a program's hot kernels to host code, in the compiler helper and through the disk cache.
#pragma once

#include "runtime/engine/host_interface.h"
#include "runtime/engine/settings.h"
#include "sim/exec/launch/loaded_program.h"

namespace clscope::runtime {

void lend_host_compiler(sim::LoadedProgram& program, const Settings& settings, HostInterface& host);

}  // namespace clscope::runtime
