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
  // While spill slots still have their numbers.
  void read(llvm::MachineFunction& function, Locations& locations);
  // Once they have their offsets.
  void place_spills(const llvm::MachineFunction& function, Locations& locations) const;

 private:
  struct Slot {
    std::set<std::uint32_t> lines;
    std::vector<Tag> values;
    std::vector<const llvm::DIVariable*> variables;
  };
  std::map<int, Slot> slots_;
};

}  // namespace clscope::frontend
