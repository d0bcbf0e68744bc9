// Normalised LLVM IR to wave code.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include "frontend/amdgpu/chip.h"
#include "frontend/amdgpu/tags.h"
#include "frontend/passes/memory_marks.h"
#include "frontend/wave/program_data.h"

namespace clscope::frontend {

// What became of the IR, by its tags.
struct Translation {
  llvm::DenseMap<Tag, llvm::SmallVector<program::ValueId, 2>> values;
  llvm::DenseMap<Tag, llvm::SmallVector<std::uint32_t, 1>> accesses;
  // An IR block is one block of wave code, and one more for each barrier in it.
  llvm::DenseMap<Tag, llvm::SmallVector<program::BlockId, 1>> blocks;
  llvm::DenseMap<std::uint64_t, std::uint32_t>
      object_of_mark;  // Wide enough for kNone to be a key.
};

struct TranslationContext {
  const program::Target& target;
  const Chip& chip;
  const MemoryMarks& marks;
  DataTable& data;
};

// Fills in the kernel's code and memory objects.
Translation translate(llvm::Function& function, const TranslationContext& context,
                      program::Kernel& kernel);

}  // namespace clscope::frontend
