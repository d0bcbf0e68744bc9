// The chips have two operations that LLVM cannot select: accesses of the GDS, and loads that go
// straight to the LDS. It compiles ordinary accesses as stand-ins, and this puts the real ones in
// their place.
#pragma once

#include "program/program.h"

namespace clscope::frontend {

void replace_stand_ins(program::Kernel& kernel);

}  // namespace clscope::frontend
