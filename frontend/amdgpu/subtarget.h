// The processor that LLVM compiles for, which LLVM calls a subtarget.
#pragma once

#include <string>
#include <vector>

#include "arch/isa/assembly.h"
#include "program/build.h"

namespace clscope::frontend {

struct Subtarget {
  std::string cpu;
  std::vector<std::string> features;
  unsigned generation = 0;  // 6 for gfx600, 12 for gfx1201.
  unsigned wave_size = 64;  // LLVM's, which a what-if card's may differ from.
  bool flushes_denormals = false;

  arch::isa::Chip chip() const { return {generation, wave_size}; }
};

// LLVM makes no machine code for TeraScale, but its optimiser needs some chip: it gets GCN's first.
Subtarget subtarget_of(const program::Target& target);

inline constexpr const char* kTriple = "amdgcn-amd-amdhsa";

}  // namespace clscope::frontend
