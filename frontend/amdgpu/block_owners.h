// Decides which block of wave code each machine instruction belongs to.
//
// A machine block starts as the code of one IR block, or as one that the back end added. Branch
// folding later joins neighbours under the name of the first, so each instruction's IR block is
// noted before that. Within an IR block, each barrier starts another block of wave code.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "frontend/wave/translate.h"

namespace llvm {
class MachineBasicBlock;
class MachineFunction;
class MachineInstr;
class MachineLoopInfo;
class MachineDominatorTree;
}  // namespace llvm

namespace clscope::frontend {

class BlockOwners {
 public:
  // Call it before branch folding.
  void note_origins(const llvm::MachineFunction& function);
  // Call it on the final code, before the two below.
  void assign(llvm::MachineFunction& function, const Translation& translation);

  program::BlockId owner_of(const llvm::MachineInstr& instruction) const {
    return owners_.at(&instruction);
  }
  // The first block of wave code that control reaches from here with no choice on the way, or
  // kNone.
  program::BlockId first_reached_from(const llvm::MachineBasicBlock& start) const;

 private:
  struct Origin {
    Tag block = kNoTag;
    // LLVM reuses the memory of an erased instruction. This tells the newcomer from it.
    const llvm::DILocation* location = nullptr;
  };
  // The blocks of wave code with which a machine block begins and ends.
  struct Ends {
    program::BlockId first = program::kNone;
    program::BlockId last = program::kNone;
  };

  std::vector<Tag> origins_in(const llvm::MachineBasicBlock& block) const;
  void assign_own_code(const llvm::MachineBasicBlock& block, const Translation& translation);
  program::BlockId stand_in_for(const llvm::MachineBasicBlock& block,
                                const llvm::MachineDominatorTree& dominators,
                                const llvm::MachineLoopInfo& loops) const;

  llvm::DenseMap<const llvm::MachineInstr*, Origin> origins_;
  llvm::DenseMap<const llvm::MachineInstr*, program::BlockId> owners_;
  llvm::DenseMap<const llvm::MachineBasicBlock*, Ends> ends_;  // None for an added block.
  llvm::DenseMap<Tag, program::BlockId> reached_;  // In each IR block, by the barriers so far.
};

}  // namespace clscope::frontend
