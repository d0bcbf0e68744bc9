// Lowers the wave code's arithmetic to TeraScale operations.
#pragma once

#include <span>

#include "frontend/vliw/builder.h"

namespace clscope::frontend::vliw {

struct Arithmetic {
  const program::Instruction& instruction;
  std::span<const Halves> in;
  bool source_is_wide = false;  // Its first operand has 64 bits.
};

// Each takes the operations on its own types; lower_real also takes conversions to and from them.
Halves lower_integer(Builder& b, const Arithmetic& op);
Halves lower_real(Builder& b, const Arithmetic& op);
bool is_real(program::Op op);

Halves add64(Builder& b, Halves x, Halves y);
Halves negate64_if(Builder& b, Halves x, Operand sign);
Halves shift64(Builder& b, program::Op op, Halves x, Operand count);
Operand leading_zeros(Builder& b, Operand x);
Operand leading_zeros64(Builder& b, Halves x);

}  // namespace clscope::frontend::vliw
