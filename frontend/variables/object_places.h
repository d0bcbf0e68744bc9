// Where a kernel's memory objects are on GCN and RDNA, and by which path the machine code reaches
// them. The TeraScale back end says so itself.
#pragma once

#include <llvm/IR/ValueHandle.h>

#include <map>

#include "frontend/wave/translate.h"
#include "program/placement.h"

namespace llvm {
class MachineFunction;
}

namespace clscope::frontend {

class ObjectPlaces {
 public:
  // Call it on the tagged function, once that has been translated.
  void note_allocas(llvm::Function& function, const MemoryMarks& marks,
                    const Translation& translation);
  // Call it on the final code. The back end lays out scratch otherwise than the wave code does.
  void read_frame(const llvm::MachineFunction& function);

  // By index into Kernel::objects.
  std::vector<program::Place> places(const program::Kernel& kernel) const;

 private:
  std::map<std::uint32_t, llvm::WeakTrackingVH> allocas_;
  std::map<std::uint32_t, std::uint32_t> scratch_offsets_;
};

}  // namespace clscope::frontend
