// The interpreter's own rules for the operations that take more than an instruction. This file is
// compiled to bitcode, which the compiler helper inlines into host code, so both give the same
// bits.
//
// A function is named OPERATION_RESULT_OPERAND_LANES, as in exp2_f32_f32_8. It takes the addresses
// of its result and of its operands.
#include "sim/exec/interpreter/simd/maths.h"

namespace clscope::sim::CLSCOPE_ISA {

using f32 = float;
using f64 = double;

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are names and types.
#define FOR_LANES(N, name, R, A, B, expression)                                                 \
  extern "C" void name##_##R##_##A##_##N(void* result, const void* first, const void* second) { \
    const auto a = read<Vector<A, N>>(first);                                                   \
    [[maybe_unused]] const auto b = read<Vector<B, N>>(second);                                 \
    write(result, expression);                                                                  \
  }
#define RULE(...)           \
  FOR_LANES(1, __VA_ARGS__) \
  FOR_LANES(8, __VA_ARGS__) FOR_LANES(16, __VA_ARGS__) FOR_LANES(32, __VA_ARGS__)

#define INTEGER_RULES(I)                                                   \
  RULE(udiv, i##I, i##I, i##I, divide(as<u##I>(a), as<u##I>(b)))           \
  RULE(sdiv, i##I, i##I, i##I, divide(a, b))                               \
  RULE(urem, i##I, i##I, i##I, remainder_of(as<u##I>(a), as<u##I>(b)))     \
  RULE(srem, i##I, i##I, i##I, remainder_of(a, b))                         \
  RULE(mulhi_u, i##I, i##I, i##I, multiply_high(as<u##I>(a), as<u##I>(b))) \
  RULE(mulhi_s, i##I, i##I, i##I, multiply_high(a, b))

#define FLOAT_RULES(F)                                   \
  RULE(fmin, F, F, F, minimum(a, b))                     \
  RULE(fmax, F, F, F, maximum(a, b))                     \
  RULE(ldexp, F, F, i32, load_exponent(a, b))            \
  RULE(frexp_mantissa, F, F, F, Split(a).mantissa)       \
  RULE(frexp_exponent, i32, F, F, Split(a).exponent)     \
  RULE(float_to_signed, i32, F, F, to_integer<i32>(a))   \
  RULE(float_to_signed, i64, F, F, to_integer<i64>(a))   \
  RULE(float_to_unsigned, i32, F, F, to_integer<u32>(a)) \
  RULE(float_to_unsigned, i64, F, F, to_integer<u64>(a)) \
  RULE(float_to_half, i32, F, F, to_half(a))
// NOLINTEND(bugprone-macro-parentheses)

INTEGER_RULES(32)
INTEGER_RULES(64)
FLOAT_RULES(f32)
FLOAT_RULES(f64)
RULE(half_to_float, f32, i32, i32, from_half(a))
RULE(exp2, f32, f32, f32, exp2_of(a))
RULE(log2, f32, f32, f32, log2_of(a))
RULE(sin, f32, f32, f32, sine(a, 0))
RULE(cos, f32, f32, f32, sine(a, 0.5F))

}  // namespace clscope::sim::CLSCOPE_ISA
