// Finds the handler that carries out a step. There is one set of handlers for each of the host's
// instruction sets; simd/ has their source.
#pragma once

#include "program/host_isa.h"
#include "sim/exec/interpreter/step.h"

namespace clscope::sim {

// Steps that the decoder adds for phis, addresses and the ends of blocks. The notes say how each
// uses the fields of its Step. A `scalar` form takes one value that all lanes share.
enum class InternalOp : std::uint8_t {
  copy_scalar_32,  // result = a
  copy_scalar_64,
  copy_32,
  copy_64,
  broadcast_32,
  broadcast_64,
  merge_mask,  // result = a, in the active lanes whose bit is set in (mask b xor `immediate`)
  merge_32,
  merge_64,
  merge_scalar_32,
  merge_scalar_64,
  skip_if_none,  // Skips c steps if a merge with the same b and `immediate` would have no lane.
  pattern_32,    // result = the IndexPattern of a
  pattern_64,
  jump,    // To step b. In this and the next three, `result` is the block that ends.
  branch,  // To step b where mask a is set, and elsewhere to step c.
  barrier,
  finish,
  stop,  // Ends the kernel's prologue.
};

struct Handlers {
  program::HostIsa isa;
  // Bit n of `varying` is set when operand n is an array. `source` is the first operand's width.
  Handler (*arithmetic)(program::Op op, program::Type type, program::Width source,
                        unsigned varying);
  // For local_id, which has no operand, bit 0 is set when the result is an array.
  Handler (*across_lanes)(program::Op op, program::Type type, unsigned varying);
  Handler (*memory)(const program::Access& access, bool is_uniform);
  Handler (*internal)(InternalOp internal);
  void (*write_texel)(const TexelLayout& layout, const std::uint32_t* channels, std::byte* to);
};

// The widest set that the host has, or the one that CLSCOPE_SIMD names if the host has that.
const Handlers& host_handlers();

}  // namespace clscope::sim
