// The chips have two operations that LLVM cannot select: accesses of the GDS, and loads that go
// straight to the LDS. It compiles ordinary accesses as stand-ins, and this puts the real ones in
// their place.
#pragma once

#include "frontend/homes/numbering/held_pieces.h"

namespace clscope::frontend {

// It keeps the positions in `holdings` right.
void replace_stand_ins(program::Kernel& kernel, homes::Holdings& holdings);

}  // namespace clscope::frontend
