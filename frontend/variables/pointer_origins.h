// Finds what each pointer variable points into. This must be done before the back end, which turns
// arguments into loads and merges __local variables.
#pragma once

#include "frontend/variables/recipes.h"
#include "program/wave_code.h"

namespace clscope::frontend {

// A parameter of the kernel, or an IR global or alloca by its name. Neither if the pointer's values
// differ in this.
struct PointerOrigin {
  std::uint32_t parameter = program::kNone;
  std::string holder;
  bool is_fixed = false;  // Each of its values is an address that is known when compiling.
};

using PointerOrigins = llvm::DenseMap<const llvm::DIVariable*, PointerOrigin>;

PointerOrigins find_pointer_origins(const Recipes& recipes);

}  // namespace clscope::frontend
