// The executor's own transcendental and texture arithmetic, for one lane. Neither has exactly one
// right answer, so the steppers borrow them to get the same bits as the wave code.
#pragma once

#include <cstdint>
#include <span>

#include "sim/exec/launch/launch_state.h"
#include "sim/exec/memory/texels.h"

namespace clscope::sim {

// For exp2, log2, sin and cos of an f32.
std::uint32_t transcendental(program::Op op, std::uint32_t bits, bool flushes_subnormals);

// For image_load, image_sample and image_store, with the operands of that wave operation.
Texel access_texel(LaunchState& launch, program::Op op, std::span<const std::uint32_t> operands);

}  // namespace clscope::sim
