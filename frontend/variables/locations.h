// Where a back end put a kernel's values and memory objects. Both back ends fill in the same
// record, so homes.cpp need not know which one ran.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <map>
#include <vector>

#include "frontend/amdgpu/tags.h"
#include "program/placement.h"
#include "program/program.h"

namespace llvm {
class DIVariable;
}

namespace clscope::frontend {

struct Translation;

using Places = std::vector<program::Place>;

struct Locations {
  // The result of each tagged IR instruction.
  llvm::DenseMap<Tag, Places> by_tag;
  // From the debug values of LLVM's back end.
  llvm::DenseMap<const llvm::DIVariable*, Places> by_variable;
  // Each 32-bit word of the argument block that the kernel reads, by its offset in bytes.
  std::map<std::uint32_t, Places> by_argument_offset;
  // By index into Kernel::objects.
  std::vector<program::Place> by_object;
  // The instructions that choose a register by an index known only at run time.
  llvm::DenseSet<Tag> indexes_registers;
};

// TeraScale: the VLIW back end places values of the wave code, and this ties them to their tags.
Locations locations_of(const program::PlacedCode& placed, const program::Kernel& kernel,
                       const Translation& translation);

// GCN and RDNA: where a memory object is, and by which path the machine code reaches it.
program::Place place_object(const program::Kernel& kernel, std::uint32_t object);

}  // namespace clscope::frontend
