// Brings IR into the shape that wave code has.
#pragma once

#include <vector>

namespace llvm {
class BasicBlock;
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace clscope::frontend {

// Leaves no block copy, reduction, switch or irreducible loop. Each loop gets one latch, and its
// values leave it through phis.
void normalise(llvm::Module& module, llvm::TargetMachine& machine);

// The reachable blocks, each after its predecessors and with every loop contiguous.
std::vector<const llvm::BasicBlock*> wave_order(llvm::Function& function);

}  // namespace clscope::frontend
