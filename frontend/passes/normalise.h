// The last pass before translation to wave code. It rewrites the IR that wave code cannot express.
#pragma once

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace clscope::frontend {

// Expands memcpy, memmove, memset, masked accesses, switches and the harder operations on wide
// integers. Leaves each loop with one entry and one latch, and in LCSSA form.
void normalise(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace clscope::frontend
