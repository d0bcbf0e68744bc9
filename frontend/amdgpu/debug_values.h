// What the back end's own debug values and spills say about variables, once registers are
// allocated.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "frontend/variables/locations.h"

namespace llvm {
class MachineFunction;
}

namespace clscope::frontend {

class DebugValues {
 public:
  // Call it before the stack frame is laid out, while instructions still name their spill slots.
  void read(llvm::MachineFunction& function, Locations& locations);
  // Call it afterwards, when the slots have their offsets in scratch.
  void place_spills(const llvm::MachineFunction& function, Locations& locations) const;

 private:
  struct Slot {
    std::set<std::uint32_t> lines;  // At which it is stored or reloaded.
    std::vector<Tag> values;        // That are stored in it.
    std::vector<const llvm::DIVariable*> variables;
  };
  std::map<int, Slot> slots_;  // By LLVM's frame index.
};

}  // namespace clscope::frontend
