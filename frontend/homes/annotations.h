// Says in the source's own names what the machine code does, and what each spill slot holds.
#pragma once

#include "frontend/homes/listing.h"

namespace clscope::frontend::homes {

// Fills in Kernel::spills, and the `names` and `spill` of instructions and slots, from the ranges
// of the kernel's variables.
void annotate(const Listing& listing);

}  // namespace clscope::frontend::homes
