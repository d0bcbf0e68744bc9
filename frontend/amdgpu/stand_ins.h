// Puts the chip's own operations in place of the stand-ins that LLVM compiled for them: GDS
// accesses, and loads that go straight to the LDS.
#pragma once

#include "program/program.h"

namespace clscope::frontend {

void replace_stand_ins(program::Kernel& kernel);

}  // namespace clscope::frontend
