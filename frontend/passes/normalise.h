// The last pass before translation to wave code. It rewrites the IR that wave code cannot express.
#pragma once

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace clscope::frontend {

// Expands memcpy, memmove, memset and switches, and removes irreducible loops. Leaves each loop
// with one latch, and in LCSSA form.
void normalise(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace clscope::frontend
