#include "arch/isa/terascale_meanings.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numbers>

#include "program/evaluate.h"

namespace clscope::arch::isa {
namespace {

using program::Op;
using program::Type;
using program::Width;
using Bits = std::uint64_t;
using enum Op;

constexpr Bits kAllOnes = 0xffffffff;
constexpr Bits kOne = std::bit_cast<std::uint32_t>(1.0F);
constexpr Bits kOne64 = std::bit_cast<Bits>(1.0);
constexpr Bits kRevolution = std::bit_cast<std::uint32_t>(2 * std::numbers::pi_v<float>);

Bits i32(Op op, Bits a, Bits b = 0, Bits c = 0) {
  return program::evaluate({op, Type::i32}, std::array{a, b, c});
}
Bits f32(const FloatUnit& unit, Op op, Bits a, Bits b = 0, Bits c = 0) {
  return program::evaluate({op, Type::f32, Width::b32, 0, unit.flushes_subnormals},
                           std::array{a, b, c});
}
Bits f64(Op op, Bits a, Bits b = 0, Bits c = 0) {
  return program::evaluate({op, Type::f64, Width::b64}, std::array{a, b, c});
}
Bits convert(const FloatUnit& unit, Op op, Type to, Bits a, Width from = Width::b32) {
  return program::evaluate({op, to, from, 0, unit.flushes_subnormals}, std::array{a});
}
Bits approximate(const FloatUnit& unit, Op op, Bits a) {
  return unit.approximate(op, a, unit.flushes_subnormals);
}

Bits mask(Bits truth) { return truth != 0 ? kAllOnes : 0; }
Bits in_both_halves(Bits word) { return word | word << 32; }
Bits or_none(Bits count) { return count == 32 ? kAllOnes : count; }
Bits byte_to_float(const FloatUnit& unit, Bits word, unsigned byte) {
  return convert(unit, unsigned_to_float, Type::f32, word >> 8 * byte & 0xff);
}

// A field that would pass bit 31 ends there.
Bits field(Op shift_right, Bits word, Bits offset, Bits width) {
  offset %= 32;
  width = std::min(width % 32, 32 - offset);
  return width == 0 ? 0 : i32(shift_right, i32(shl, word, 32 - offset - width), 32 - width);
}

struct Row {
  std::string_view opcode;
  TerascaleMeaning meaning;
};

// The operands are a, b and c, and u is the float unit.
#define IN_SLOTS(slots, name, result)                                                     \
  Row {                                                                                   \
    #name, {                                                                              \
      SlotUse::slots,                                                                     \
          []([[maybe_unused]] const FloatUnit& u, [[maybe_unused]] Bits a,                \
             [[maybe_unused]] Bits b, [[maybe_unused]] Bits c) -> Bits { return result; } \
    }                                                                                     \
  }
#define OP(name, result) IN_SLOTS(one, name, result)

// clang-format off
constexpr Row kRows[] = {
  OP(MOV, a),
  OP(MOVA_INT, a),
  OP(ADD_INT, i32(add, a, b)),
  OP(SUB_INT, i32(sub, a, b)),
  OP(ADDC_UINT, i32(ult, i32(add, a, b), a)),
  OP(SUBB_UINT, i32(ult, a, b)),
  OP(MULLO_INT, i32(mul, a, b)),
  OP(MULHI_INT, i32(mulhi_s, a, b)),
  OP(MULHI_UINT, i32(mulhi_u, a, b)),
  OP(MUL_INT24, i32(mul24_s, a, b)),
  OP(MUL_UINT24, i32(mul24_u, a, b)),
  OP(MULADD_INT24, i32(add, i32(mul24_s, a, b), c)),
  OP(MULADD_UINT24, i32(add, i32(mul24_u, a, b), c)),
  OP(RECIP_UINT, i32(udiv, kAllOnes, a)),
  OP(MIN_INT, i32(smin, a, b)),
  OP(MAX_INT, i32(smax, a, b)),
  OP(MIN_UINT, i32(umin, a, b)),
  OP(MAX_UINT, i32(umax, a, b)),

  OP(AND_INT, i32(bit_and, a, b)),
  OP(OR_INT, i32(bit_or, a, b)),
  OP(XOR_INT, i32(bit_xor, a, b)),
  OP(NOT_INT, i32(bit_xor, a, kAllOnes)),
  OP(LSHL_INT, i32(shl, a, b)),
  OP(LSHR_INT, i32(lshr, a, b)),
  OP(ASHR_INT, i32(ashr, a, b)),
  OP(BIT_ALIGN_INT, i32(funnel_right, a, b, c)),
  OP(BYTE_ALIGN_INT, i32(funnel_right, a, b, i32(shl, c, 3))),
  OP(BFI_INT, i32(bit_xor, i32(bit_and, a, i32(bit_xor, b, c)), c)),
  OP(BFE_INT, field(ashr, a, b, c)),
  OP(BFE_UINT, field(lshr, a, b, c)),
  OP(BCNT_INT, i32(popcount, a)),
  OP(BFREV_INT, i32(bit_reverse, a)),
  OP(FFBH_UINT, or_none(i32(clz, a))),
  OP(FFBL_INT, or_none(i32(ctz, a))),
  OP(SAD_ACCUM_UINT, i32(sad, a, b, c)),
  OP(SAD_ACCUM_HI_UINT, i32(sad_high, a, b, c)),
  OP(LERP_UINT, i32(lerp, a, b, c)),

  OP(SETE_INT, mask(i32(eq, a, b))),
  OP(SETNE_INT, mask(i32(ne, a, b))),
  OP(SETGT_INT, mask(i32(slt, b, a))),
  OP(SETGE_INT, mask(i32(sle, b, a))),
  OP(SETGT_UINT, mask(i32(ult, b, a))),
  OP(SETGE_UINT, mask(i32(ule, b, a))),
  OP(SETE_DX10, mask(f32(u, feq, a, b))),
  OP(SETNE_DX10, mask(f32(u, fne, a, b))),
  OP(SETGT_DX10, mask(f32(u, flt, b, a))),
  OP(SETGE_DX10, mask(f32(u, fle, b, a))),
  OP(PRED_SETE_INT, i32(eq, a, b)),
  OP(PRED_SETNE_INT, i32(ne, a, b)),
  OP(PRED_SETGT_INT, i32(slt, b, a)),
  OP(PRED_SETGE_INT, i32(sle, b, a)),
  OP(PRED_SETGT_UINT, i32(ult, b, a)),
  OP(PRED_SETGE_UINT, i32(ule, b, a)),
  OP(PRED_SETE, f32(u, feq, a, b)),
  OP(PRED_SETNE, f32(u, fne, a, b)),
  OP(PRED_SETGT, f32(u, flt, b, a)),
  OP(PRED_SETGE, f32(u, fle, b, a)),
  OP(CNDE_INT, i32(select, i32(eq, a, 0), b, c)),
  OP(CNDGT_INT, i32(select, i32(slt, 0, a), b, c)),
  OP(CNDGE_INT, i32(select, i32(sle, 0, a), b, c)),
  OP(CNDE, i32(select, f32(u, feq, a, 0), b, c)),
  OP(CNDGT, i32(select, f32(u, flt, 0, a), b, c)),
  OP(CNDGE, i32(select, f32(u, fle, 0, a), b, c)),

  OP(ADD, f32(u, fadd, a, b)),
  OP(MUL_IEEE, f32(u, fmul, a, b)),
  OP(MULADD_IEEE, f32(u, fadd, f32(u, fmul, a, b), c)),
  OP(FMA, f32(u, fma, a, b, c)),
  OP(MIN_DX10, f32(u, fmin, a, b)),
  OP(MAX_DX10, f32(u, fmax, a, b)),
  OP(FLOOR, f32(u, floor, a)),
  OP(CEIL, f32(u, ceil, a)),
  OP(TRUNC, f32(u, ftrunc, a)),
  OP(RNDNE, f32(u, rint, a)),
  OP(FRACT, f32(u, fsub, a, f32(u, floor, a))),
  OP(RECIP_IEEE, f32(u, fdiv, kOne, a)),
  OP(SQRT_IEEE, f32(u, sqrt, a)),
  OP(RECIPSQRT_IEEE, f32(u, rsqrt, a)),
  OP(EXP_IEEE, approximate(u, exp2, a)),
  OP(LOG_IEEE, approximate(u, log2, a)),
  // The angle is in revolutions.
  OP(SIN, approximate(u, sin, f32(u, fmul, a, kRevolution))),
  OP(COS, approximate(u, cos, f32(u, fmul, a, kRevolution))),

  OP(INT_TO_FLT, convert(u, signed_to_float, Type::f32, a)),
  OP(UINT_TO_FLT, convert(u, unsigned_to_float, Type::f32, a)),
  OP(FLT_TO_INT, convert(u, float_to_signed, Type::i32, a)),
  OP(FLT_TO_UINT, convert(u, float_to_unsigned, Type::i32, a)),
  OP(FLT16_TO_FLT32, convert(u, half_to_float, Type::f32, a & 0xffff)),
  OP(FLT32_TO_FLT16, convert(u, float_to_half, Type::i32, a)),
  OP(UBYTE0_FLT, byte_to_float(u, a, 0)),
  OP(UBYTE1_FLT, byte_to_float(u, a, 1)),
  OP(UBYTE2_FLT, byte_to_float(u, a, 2)),
  OP(UBYTE3_FLT, byte_to_float(u, a, 3)),

  IN_SLOTS(two, ADD_64, f64(fadd, a, b)),
  IN_SLOTS(two, MIN_64, f64(fmin, a, b)),
  IN_SLOTS(two, MAX_64, f64(fmax, a, b)),
  IN_SLOTS(two, FRACT_64, f64(fsub, a, f64(floor, a))),
  IN_SLOTS(two, LDEXP_64, f64(ldexp, a, b & kAllOnes)),
  IN_SLOTS(two, SETE_64, in_both_halves(mask(f64(feq, a, b)))),
  IN_SLOTS(two, SETNE_64, in_both_halves(mask(f64(fne, a, b)))),
  IN_SLOTS(two, SETGT_64, in_both_halves(mask(f64(flt, b, a)))),
  IN_SLOTS(two, SETGE_64, in_both_halves(mask(f64(fle, b, a)))),
  IN_SLOTS(two, FLT32_TO_FLT64, convert(u, float_resize, Type::f64, a >> 32)),
  IN_SLOTS(two, FLT64_TO_FLT32, in_both_halves(convert(u, float_resize, Type::f32, a, Width::b64))),
  IN_SLOTS(four, MUL_64, f64(fmul, a, b)),
  IN_SLOTS(four, MULADD_64, f64(fadd, f64(fmul, a, b), c)),
  IN_SLOTS(four, FMA_64, f64(fma, a, b, c)),
  IN_SLOTS(four, RECIP_64, f64(fdiv, kOne64, a)),
  IN_SLOTS(four, RECIPSQRT_64, f64(rsqrt, a)),
  // b is 0 for the slots xy, and 1 for zw.
  IN_SLOTS(frexp, FREXP_64, b == 0 ? f64(frexp_exponent, a) << 32 : f64(frexp_mantissa, a)),
};
// clang-format on

}  // namespace

const TerascaleMeaning* find_terascale_meaning(std::string_view opcode) {
  const Row* row = std::ranges::find(kRows, opcode, &Row::opcode);
  return row != std::end(kRows) ? &row->meaning : nullptr;
}

}  // namespace clscope::arch::isa
