// Instruction selection for arithmetic, which lower.cpp calls. What the chip has no instruction
// for, such as 64-bit integers and division, is expanded into a sequence.
#pragma once

#include <span>

#include "frontend/vliw/builder.h"

namespace clscope::frontend::vliw {

// An instruction of the wave code, with its operands already lowered.
struct ArithmeticInstruction {
  const program::Instruction& instruction;
  std::span<const DwordPair> in;
  bool source_is_wide = false;  // Its first operand has 64 bits.
};

// lower_float takes the operations on floats and the conversions to and from them, and
// lower_integer takes the rest.
DwordPair lower_integer(VliwBuilder& b, const ArithmeticInstruction& op);
DwordPair lower_float(VliwBuilder& b, const ArithmeticInstruction& op);

// Integer sequences that the conversions use too. `sign` is all ones to negate, or zero.
DwordPair negate64_if(VliwBuilder& b, DwordPair x, Operand sign);
DwordPair shift64(VliwBuilder& b, program::Op op, DwordPair x, Operand count);
Operand leading_zeros(VliwBuilder& b, Operand x);

}  // namespace clscope::frontend::vliw
