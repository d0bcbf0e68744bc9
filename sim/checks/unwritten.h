// Adds to a kernel the instructions that follow uninitialised bits through registers, local memory
// and private memory, and report them where they decide a branch, form an address or leave for
// global memory. Buffers and images count as written.
#pragma once

#include "program/program.h"

namespace clscope::sim {

void follow_unwritten_values(program::Kernel& kernel);

}  // namespace clscope::sim
