// LLVM drops an instruction's line when it moves the instruction out of a branch or a loop, so that
// a debugger does not seem to jump about. A profile wants the line all the same, so this puts it
// back.
#pragma once

#include <llvm/IR/DebugLoc.h>
#include <llvm/IR/ValueHandle.h>

#include <vector>

namespace llvm {
class BasicBlock;
class Module;
class PassInstrumentationCallbacks;
}  // namespace llvm

namespace clscope::frontend {

class KeptLines {
 public:
  void note(const llvm::BasicBlock& block);
  void note(const llvm::Module& module);
  // Each noted instruction gets its location back. One that took the place of a noted instruction,
  // and has no line, gets that one's.
  void restore();
  // Notes and restores around each of the optimiser's passes that moves code.
  void watch(llvm::PassInstrumentationCallbacks& callbacks);

 private:
  struct Noted {
    llvm::WeakTrackingVH value;
    const llvm::Value* original = nullptr;
    const llvm::DILocation* location = nullptr;
  };

  std::vector<Noted> noted_;
};

}  // namespace clscope::frontend
