// Translates one kernel from normalised LLVM IR to wave code (program/wave_code.h). The simulator
// executes that code on every card, and the TeraScale back end starts from it.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include "frontend/amdgpu/subtarget.h"
#include "frontend/amdgpu/tags.h"
#include "frontend/passes/memory_marks.h"
#include "frontend/wave/program_data.h"

namespace llvm {
class CallBase;
}

namespace clscope::frontend {

// The wave code that each IR instruction and block became, by its tag. It ties the machine code and
// the variables to the wave code.
struct Translation {
  llvm::DenseMap<Tag, llvm::SmallVector<program::ValueId, 2>> values;
  llvm::DenseMap<Tag, llvm::SmallVector<std::uint32_t, 1>> accesses;
  llvm::DenseMap<Tag, program::SiteId> sites;
  // An IR block is one block of wave code, and one more for each barrier in it.
  llvm::DenseMap<Tag, llvm::SmallVector<program::BlockId, 1>> blocks;
  llvm::DenseMap<Tag, program::BlockId> barriers;  // The block that each one ends.
  // The loads that became reads of the argument block, with their offsets in it.
  llvm::DenseMap<Tag, std::uint32_t> argument_reads;
  // From an index into MemoryMarks::objects() to one into Kernel::objects. The key has 64 bits
  // because DenseMap reserves kNone as a 32-bit key.
  llvm::DenseMap<std::uint64_t, std::uint32_t> object_of_mark;
  // The wave code with the values that nothing needs, some of which `values` names.
  program::WaveCode unpruned;

  // The debugger's markers: each statement with the block that it starts, and each variable.
  struct MarkedVariable {
    const llvm::CallBase* marker = nullptr;
    std::uint32_t object = program::kNone;
    std::optional<std::uint64_t> address;  // If it is a constant.
  };
  std::vector<std::pair<const llvm::CallBase*, program::BlockId>> statements;
  std::vector<MarkedVariable> variables;
};

struct TranslationContext {
  const program::Target& target;
  const Subtarget& subtarget;
  const MemoryMarks& marks;
  DataTable& data;
};

// Fills in the kernel's code and memory objects.
Translation translate(llvm::Function& function, const TranslationContext& context,
                      program::Kernel& kernel);

}  // namespace clscope::frontend
