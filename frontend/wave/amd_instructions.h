// The meaning of AMD's instructions that work within one lane, as wave code: bit fields, byte
// permutes, sums of differences, dot products and packing. A kernel reaches them through
// __builtin_amdgcn_* and cl_amd_media_ops. They follow the pseudocode of AMD's ISA manuals.
#pragma once

#include "frontend/wave/arithmetic.h"

namespace clscope::frontend {

// `in` holds the parts of all operands, in order. Gives the parts of the result, or nothing for
// another intrinsic.
Parts amd_instruction(program::WaveBuilder& wave, llvm::Intrinsic::ID id,
                      llvm::ArrayRef<ValueId> in);

}  // namespace clscope::frontend
