// Reads the blocks of LLVM's machine code for the search for homes.
//
// The final code will not do alone: it has lost the branches that would skip a short block when no
// lane is active, and has joined blocks. So the graph is taken earlier, and filled at the end.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "frontend/homes/numbering/machine_flow.h"
#include "frontend/wave/translate.h"

namespace llvm {
class MachineBasicBlock;
class MachineFunction;
}  // namespace llvm

namespace clscope::frontend {

class FlowReader {
 public:
  // Call it before branch folding.
  void note_blocks(llvm::MachineFunction& function, const Translation& translation);
  // Call it on the final code.
  homes::MachineFlow finish(const llvm::MachineFunction& function, const Translation& translation);

 private:
  llvm::DenseMap<const llvm::MachineBasicBlock*, std::uint32_t> numbers_;
  std::vector<const llvm::BasicBlock*> sources_;  // Tells a block from a later one at its address.
  std::vector<unsigned> predecessor_counts_;
  homes::MachineFlow flow_;
};

}  // namespace clscope::frontend
