// What a wave operation computes for one lane. Constant folding, the machine-code steppers and the
// search for variables' homes share it.
#pragma once

#include <cstdint>
#include <span>

#include "program/wave_code.h"

namespace clscope::program {

struct Evaluated {
  Op op = Op::add;
  Type type = Type::i32;
  Width operand_width = Width::b32;  // Of the first operand. Conversions need it.
  std::uint32_t immediate = 0;
  bool flushes_subnormals = false;  // Of single precision, as operands and as results.
};

// Whether the result depends on the lane's own operands alone.
bool can_evaluate(Op op);
// Operands and the result are zero-extended bits. `fmad` is not fused.
std::uint64_t evaluate(const Evaluated& operation, std::span<const std::uint64_t> operands);

}  // namespace clscope::program
