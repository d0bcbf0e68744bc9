// The handlers of one instruction set.
#pragma once

#include "sim/exec/interpreter/step.h"

namespace clscope::sim {

// Steps that no instruction of the wave code stands for. Their fields are listed beside them.
enum class Service : std::uint8_t {
  copy_scalar_32,  // result = a
  copy_scalar_64,
  copy_32,
  copy_64,
  broadcast_32,
  broadcast_64,
  merge_mask,  // result = a, in the active lanes where mask b differs from `immediate`
  merge_32,
  merge_64,
  merge_scalar_32,
  merge_scalar_64,
  skip_if_none,  // Skips c steps unless there is such a lane.
  spread_32,     // result = the Spread of a
  spread_64,
  jump,    // From block `result` to step b.
  branch,  // To step b where mask a is set, and elsewhere to step c.
  barrier,
  finish,
  stop,  // Ends a sequence that is no block.
};

struct Handlers {
  // Bit n of `varying` is set when operand n is an array. `source` is the first operand's width.
  Handler (*arithmetic)(program::Op op, program::Type type, program::Width source,
                        unsigned varying);
  // For an id, bit 0 is set when the result is an array.
  Handler (*across_lanes)(program::Op op, program::Type type, unsigned varying);
  Handler (*memory)(const program::Access& access, bool is_uniform);
  Handler (*service)(Service service);
  void (*write_texel)(const TexelLayout& layout, const std::uint32_t* channels, std::byte* to);
};

// The widest set that the host has, or the one that CLSCOPE_SIMD names if the host has that.
const Handlers& host_handlers();

}  // namespace clscope::sim
