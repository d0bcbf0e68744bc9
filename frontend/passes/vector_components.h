// For `p->x = 1`, Clang loads the whole vector, changes one component and stores it all back. That
// undoes what another work-item wrote to `p->y` in between. These passes make such accesses touch
// only the components that the source names. They recognise Clang's own code, so they must run
// before any optimisation. Private memory is left alone: no other work-item can see it.
#pragma once

#include "program/build.h"

namespace llvm {
class Module;
}

namespace clscope::frontend {

// A card that cannot store less than 32 bits keeps the whole store for narrower components.
void store_named_components_only(llvm::Module& module, const program::Target& target);

// For --check, which would take the load of the other components for a race with their writers.
void load_named_components_only(llvm::Module& module);

}  // namespace clscope::frontend
