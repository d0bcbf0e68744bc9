// Where either producer of machine code put things, in terms that variables can be matched to.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <map>
#include <vector>

#include "frontend/amdgpu/tags.h"
#include "program/placement.h"

namespace llvm {
class DIVariable;
}

namespace clscope::frontend {

using Places = std::vector<program::Place>;

struct Locations {
  llvm::DenseMap<Tag, Places> by_tag;
  llvm::DenseMap<const llvm::DIVariable*, Places> by_variable;  // From the back end's debug values.
  std::map<std::uint32_t, Places> by_argument_offset;           // A word at a time.
  std::vector<program::Place> by_object;
  llvm::DenseSet<Tag> indexes_registers;  // Instructions that choose a register at run time.
};

}  // namespace clscope::frontend
