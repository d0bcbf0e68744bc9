// Gives a single entry to each loop that has several, as `goto` and a `switch` into a loop can
// make. Wave code and AMD's structuriser both need that.
#pragma once

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace clscope::frontend {

// The kernels must have no switch left.
void make_loops_reducible(llvm::Module& module, llvm::TargetMachine& machine);
void make_loops_reducible(llvm::Function& kernel, llvm::TargetMachine& machine);

}  // namespace clscope::frontend
