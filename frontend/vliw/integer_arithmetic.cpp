// Selects instructions for integer operations. The ALUs have 32 bits and no divider.
#include <bit>

#include "frontend/vliw/arithmetic.h"
#include "program/build.h"

namespace clscope::frontend::vliw {
namespace {

using program::Op;

struct Division {
  DwordPair quotient;
  DwordPair remainder;
};

DwordPair add64(VliwBuilder& b, DwordPair x, DwordPair y) {
  return {b.add(x.low, y.low), b.add(b.add(x.high, y.high), b.carry(x.low, y.low))};
}

DwordPair sub64(VliwBuilder& b, DwordPair x, DwordPair y) {
  return {b.sub(x.low, y.low), b.sub(b.sub(x.high, y.high), b.borrow(x.low, y.low))};
}

DwordPair mul64(VliwBuilder& b, DwordPair x, DwordPair y) {
  const Operand cross = b.add(b.mul(x.low, y.high), b.mul(x.high, y.low));
  return {b.mul(x.low, y.low), b.add(b.mul_high(x.low, y.low), cross)};
}

DwordPair mul_high64(VliwBuilder& b, DwordPair x, DwordPair y) {
  const auto product = [&](Operand p, Operand q) {
    return DwordPair{b.mul(p, q), b.mul_high(p, q)};
  };
  const DwordPair first = add64(b, product(x.high, y.low), {b.mul_high(x.low, y.low), lit(0)});
  const DwordPair second = add64(b, product(x.low, y.high), {first.low, lit(0)});
  return add64(b, add64(b, product(x.high, y.high), {first.high, lit(0)}), {second.high, lit(0)});
}

Operand less64(VliwBuilder& b, DwordPair x, DwordPair y, bool is_signed) {
  const Operand low = b.unsigned_greater(y.low, x.low);
  const Operand same = b.equal(x.high, y.high);
  if (same.is(~0U)) return low;
  return b.select(
      same, low,
      is_signed ? b.int_op("SETGT_INT", {y.high, x.high}) : b.unsigned_greater(y.high, x.high));
}

Operand to_float(VliwBuilder& b, Operand x) {
  return b.convert("UINT_TO_FLT", x, b.rules().vector_slots_convert);
}
Operand to_uint(VliwBuilder& b, Operand x) {
  return b.convert("FLT_TO_UINT", x, b.rules().vector_slots_convert);
}

// A constant divisor becomes a multiplication by its scaled reciprocal. Any other takes an estimate
// of 2^32 / y, one Newton-Raphson step, and two corrections of the quotient.
Division divide32(VliwBuilder& b, Operand x, Operand y) {
  Operand quotient;
  if (y.is_literal() && y.value > 1) {
    const unsigned bits = std::bit_width(y.value - 1);
    if (std::has_single_bit(y.value)) {
      quotient = b.lshr(x, lit(bits));
    } else if (const std::uint64_t scale = 1ULL << (31 + bits);
               y.value - scale % y.value <= scale >> 32) {
      // A multiplier of 32 bits is exact enough.
      quotient = b.lshr(b.mul_high(x, lit(scale / y.value + 1)), lit(bits - 1));
    } else {
      const std::uint64_t magic = (((1ULL << bits) - y.value) << 32) / y.value + 1;
      const Operand high = b.mul_high(x, lit(magic));
      quotient = b.lshr(b.add(b.lshr(b.sub(x, high), lit(1)), high), lit(bits - 1));
    }
    return {{quotient}, {b.sub(x, b.mul(quotient, y))}};
  }
  Operand inverse =
      b.rules().transcendental_slots > 0
          ? b.transcendental("RECIP_UINT", b.without_modifiers(y))
          : to_uint(b, b.float_op("MUL_IEEE", {b.transcendental("RECIP_IEEE", to_float(b, y)),
                                               lit(0x4f7ffffe)}));
  inverse = b.add(inverse, b.mul_high(inverse, b.mul(b.sub(lit(0), y), inverse)));
  quotient = b.mul_high(x, inverse);
  Operand remainder = b.sub(x, b.mul(quotient, y));
  for (int step = 0; step < 2; ++step) {
    const Operand short_by_one = b.int_op("SETGE_UINT", {remainder, y});
    quotient = b.sub(quotient, short_by_one);
    remainder = b.select(short_by_one, b.sub(remainder, y), remainder);
  }
  return {{quotient}, {remainder}};
}

// Estimates 2^64 / y in floats, refines that by two Newton-Raphson steps, and corrects the quotient
// twice. The literals are the floats 2^32, just under 2^64, 2^-32 and -2^32.
Division divide64(VliwBuilder& b, DwordPair x, DwordPair y) {
  if (x.high.is(0) && y.high.is(0)) return divide32(b, x.low, y.low);
  const Operand whole =
      b.float_op("MULADD_IEEE", {to_float(b, y.high), lit(0x4f800000), to_float(b, y.low)});
  const Operand scaled =
      b.float_op("MUL_IEEE", {b.transcendental("RECIP_IEEE", whole), lit(0x5f7ffffc)});
  const Operand upper = b.float_op("TRUNC", {b.float_op("MUL_IEEE", {scaled, lit(0x2f800000)})});
  DwordPair inverse{to_uint(b, b.float_op("MULADD_IEEE", {upper, lit(0xcf800000), scaled})),
                    to_uint(b, upper)};
  const DwordPair minus_y = sub64(b, {}, y);
  for (int step = 0; step < 2; ++step) {
    inverse = add64(b, inverse, mul_high64(b, inverse, mul64(b, minus_y, inverse)));
  }
  DwordPair quotient = mul_high64(b, x, inverse);
  DwordPair remainder = sub64(b, x, mul64(b, quotient, y));
  for (int step = 0; step < 2; ++step) {
    const Operand done = less64(b, remainder, y, false);
    quotient = b.select(done, quotient, add64(b, quotient, {lit(1)}));
    remainder = b.select(done, remainder, sub64(b, remainder, y));
  }
  return {quotient, remainder};
}

DwordPair divide(VliwBuilder& b, Op op, DwordPair x, DwordPair y, bool wide) {
  const bool is_signed = op == Op::sdiv || op == Op::srem;
  const auto sign_of = [&](DwordPair v) {
    return is_signed ? b.ashr(wide ? v.high : v.low, lit(31)) : lit(0);
  };
  const Operand x_sign = sign_of(x);
  const Operand y_sign = sign_of(y);
  x = negate64_if(b, x, x_sign);
  y = negate64_if(b, y, y_sign);
  const Division result = wide ? divide64(b, x, y) : divide32(b, x.low, y.low);
  if (op == Op::urem || op == Op::srem) return negate64_if(b, result.remainder, x_sign);
  return negate64_if(b, result.quotient, b.bit_xor(x_sign, y_sign));
}

Operand popcount(VliwBuilder& b, Operand x) {
  if (b.rules().has_bit_operations) return b.int_op("BCNT_INT", {x}, SlotDemand::vector);
  x = b.sub(x, b.bit_and(b.lshr(x, lit(1)), lit(0x55555555)));
  const Operand even = b.bit_and(x, lit(0x33333333));
  x = b.add(even, b.bit_and(b.lshr(x, lit(2)), lit(0x33333333)));
  x = b.bit_and(b.add(x, b.lshr(x, lit(4))), lit(0x0f0f0f0f));
  return b.lshr(b.mul(x, lit(0x01010101)), lit(24));
}

Operand trailing_zeros(VliwBuilder& b, Operand x) {
  if (b.rules().has_bit_operations) {
    return b.int_op("MIN_UINT", {b.int_op("FFBL_INT", {x}, SlotDemand::vector), lit(32)});
  }
  const Operand below = b.add(x, lit(~0U));
  return popcount(b, b.bit_and(below, b.bit_xor(x, lit(~0U))));
}

Operand leading_zeros64(VliwBuilder& b, DwordPair x) {
  const Operand far = b.add(leading_zeros(b, x.low), lit(32));
  const Operand near = leading_zeros(b, x.high);
  return b.select(b.equal(x.high, lit(0)), far, near);
}

Operand reversed(VliwBuilder& b, Operand x) {
  if (b.rules().has_bit_operations) return b.int_op("BFREV_INT", {x}, SlotDemand::vector);
  unsigned shift = 1;
  for (const std::uint32_t mask : {0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0x0000ffff}) {
    const Operand down = b.bit_and(b.lshr(x, lit(shift)), lit(mask));
    x = b.bit_or(down, b.shl(b.bit_and(x, lit(mask)), lit(shift)));
    shift *= 2;
  }
  return x;
}

// On a chip without the instruction, AMD's compiler used the full multiply. That is allowed, since
// OpenCL leaves the result open for operands of more than 24 bits.
Operand mul24(VliwBuilder& b, Operand x, Operand y, bool is_signed) {
  if (!(is_signed ? b.rules().has_signed_mul24 : b.rules().has_unsigned_mul24)) return b.mul(x, y);
  return b.int_op(is_signed ? "MUL_INT24" : "MUL_UINT24", {x, y}, SlotDemand::vector);
}

Operand lower32(VliwBuilder& b, const ArithmeticInstruction& op) {
  const Operand x = op.in[0].low;
  const Operand y = op.in.size() > 1 ? op.in[1].low : Operand{};
  const auto media = [&](std::string_view opcode) {
    if (!b.rules().has_bit_operations) {
      throw program::BuildError(
          "this card has no media instructions; the HD 5000 series and later do",
          op.instruction.site);
    }
    return b.int_op(opcode, {x, y, op.in[2].low}, SlotDemand::vector);
  };
  switch (op.instruction.op) {
    case Op::add: return b.add(x, y);
    case Op::sub: return b.sub(x, y);
    case Op::mul: return b.mul(x, y);
    case Op::mulhi_u: return b.mul_high(x, y);
    case Op::mulhi_s: return b.multiply("MULHI_INT", x, y);
    case Op::mul24_u: return mul24(b, x, y, false);
    case Op::mul24_s: return mul24(b, x, y, true);
    case Op::shl: return b.shl(x, y);
    case Op::lshr: return b.lshr(x, y);
    case Op::ashr: return b.ashr(x, y);
    case Op::funnel_right: return b.funnel_right(x, y, op.in[2].low);
    case Op::smin: return b.int_op("MIN_INT", {x, y});
    case Op::smax: return b.int_op("MAX_INT", {x, y});
    case Op::umin: return b.int_op("MIN_UINT", {x, y});
    case Op::umax: return b.int_op("MAX_UINT", {x, y});
    case Op::popcount: return popcount(b, x);
    case Op::clz: return leading_zeros(b, x);
    case Op::ctz: return trailing_zeros(b, x);
    case Op::bit_reverse: return reversed(b, x);
    case Op::sign_extend_low: return b.field(x, 0, op.instruction.immediate, true);
    case Op::sad: return media("SAD_ACCUM_UINT");
    case Op::sad_high: return media("SAD_ACCUM_HI_UINT");
    case Op::lerp: return media("LERP_UINT");
    case Op::eq: return b.equal(x, y);
    case Op::ne: return b.int_op("SETNE_INT", {x, y});
    case Op::ult: return b.unsigned_greater(y, x);
    case Op::ule: return b.int_op("SETGE_UINT", {y, x});
    case Op::slt: return b.int_op("SETGT_INT", {y, x});
    case Op::sle: return b.int_op("SETGE_INT", {y, x});
    default:
      throw program::BuildError("TeraScale has no operations across the lanes of a wave, such as " +
                                    std::string(name_of(op.instruction.op)),
                                op.instruction.site);
  }
}

DwordPair lower64(VliwBuilder& b, const ArithmeticInstruction& op) {
  const DwordPair x = op.in[0];
  const DwordPair y = op.in.size() > 1 ? op.in[1] : DwordPair{};
  const auto inverted = [&](Operand mask) { return DwordPair{b.bit_xor(mask, lit(~0U))}; };
  const auto equal = [&] { return b.bit_and(b.equal(x.low, y.low), b.equal(x.high, y.high)); };
  switch (const Op code = op.instruction.op) {
    case Op::add: return add64(b, x, y);
    case Op::sub: return sub64(b, x, y);
    case Op::mul: return mul64(b, x, y);
    case Op::mulhi_u: return mul_high64(b, x, y);
    case Op::mulhi_s: {
      const DwordPair first =
          sub64(b, mul_high64(b, x, y), b.select(b.ashr(x.high, lit(31)), y, DwordPair{}));
      return sub64(b, first, b.select(b.ashr(y.high, lit(31)), x, DwordPair{}));
    }
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return shift64(b, code, x, y.low);
    case Op::funnel_right: {
      const Operand count = b.bit_and(op.in[2].low, lit(31));
      const Operand far = b.unsigned_greater(b.bit_and(op.in[2].low, lit(32)), lit(0));
      const DwordPair near = b.select(far, DwordPair{y.high, x.low}, y);
      return {b.funnel_right(near.high, near.low, count),
              b.funnel_right(b.select(far, x.high, x.low), near.high, count)};
    }
    case Op::smin:
    case Op::umin: return b.select(less64(b, x, y, code == Op::smin), x, y);
    case Op::smax:
    case Op::umax: return b.select(less64(b, x, y, code == Op::smax), y, x);
    case Op::popcount: {
      const Operand low = popcount(b, x.low);
      return {b.add(low, popcount(b, x.high))};
    }
    case Op::clz: return {leading_zeros64(b, x)};
    case Op::ctz: {
      const Operand far = b.add(trailing_zeros(b, x.high), lit(32));
      const Operand near = trailing_zeros(b, x.low);
      return {b.select(b.equal(x.low, lit(0)), far, near)};
    }
    case Op::bit_reverse: return {reversed(b, x.high), reversed(b, x.low)};
    case Op::eq: return {equal()};
    case Op::ne: return inverted(equal());
    case Op::ult:
    case Op::slt: return {less64(b, x, y, code == Op::slt)};
    case Op::ule:
    case Op::sle: return inverted(less64(b, y, x, code == Op::sle));
    default: return {lower32(b, op)};
  }
}

}  // namespace

DwordPair negate64_if(VliwBuilder& b, DwordPair x, Operand sign) {
  return sub64(b, {b.bit_xor(x.low, sign), b.bit_xor(x.high, sign)}, {sign, sign});
}

DwordPair shift64(VliwBuilder& b, Op op, DwordPair x, Operand count) {
  const Operand far = b.unsigned_greater(b.bit_and(count, lit(32)), lit(0));
  // The hardware takes counts modulo 32.
  if (count.is_literal()) count.value %= 32;
  if (op == Op::shl) {
    const Operand low = b.shl(x.low, count);
    Operand high = x.high;
    if (!count.is_literal()) {
      const Operand spilt = b.lshr(b.lshr(x.low, lit(1)), b.bit_xor(count, lit(~0U)));
      high = b.bit_or(b.shl(x.high, count), spilt);
    } else if (!count.is(0)) {
      high = b.funnel_right(x.high, x.low, lit(32 - count.value));
    }
    return b.select(far, DwordPair{lit(0), low}, DwordPair{low, high});
  }
  const Operand high = op == Op::ashr ? b.ashr(x.high, count) : b.lshr(x.high, count);
  const Operand fill = op == Op::ashr ? b.ashr(x.high, lit(31)) : lit(0);
  return b.select(far, DwordPair{high, fill},
                  DwordPair{b.funnel_right(x.high, x.low, count), high});
}

Operand leading_zeros(VliwBuilder& b, Operand x) {
  if (b.rules().has_bit_operations) {
    return b.int_op("MIN_UINT", {b.int_op("FFBH_UINT", {x}, SlotDemand::vector), lit(32)});
  }
  for (unsigned shift = 1; shift < 32; shift *= 2) x = b.bit_or(x, b.lshr(x, lit(shift)));
  return popcount(b, b.bit_xor(x, lit(~0U)));
}

DwordPair lower_integer(VliwBuilder& b, const ArithmeticInstruction& op) {
  const bool wide = width_of(op.instruction.type) == program::Width::b64;
  const auto bitwise = [&](Operand (VliwBuilder::*each)(Operand, Operand)) {
    return DwordPair{(b.*each)(op.in[0].low, op.in[1].low),
                     wide ? (b.*each)(op.in[0].high, op.in[1].high) : Operand{}};
  };
  const auto narrowed = [&](DwordPair value) { return wide ? value : DwordPair{value.low}; };
  switch (const Op code = op.instruction.op) {
    case Op::bit_and: return bitwise(&VliwBuilder::bit_and);
    case Op::bit_or: return bitwise(&VliwBuilder::bit_or);
    case Op::bit_xor: return bitwise(&VliwBuilder::bit_xor);
    case Op::udiv:
    case Op::sdiv:
    case Op::urem:
    case Op::srem: return narrowed(divide(b, code, op.in[0], op.in[1], wide));
    case Op::select: return b.select(op.in[0].low, op.in[1], op.in[2]);
    case Op::extract: {
      DwordPair value = op.in[1];
      for (std::size_t i = 2; i < op.in.size(); ++i) {
        value = b.select(b.equal(op.in[0].low, lit(i - 1)), op.in[i], value);
      }
      return value;
    }
    case Op::zext:
    case Op::low: return {op.in[0].low};
    case Op::sext: return {op.in[0].low, b.ashr(op.in[0].low, lit(31))};
    case Op::high: return {op.in[0].high};
    case Op::pack: return {op.in[0].low, op.in[1].low};
    default: return wide ? lower64(b, op) : DwordPair{lower32(b, op)};
  }
}

}  // namespace clscope::frontend::vliw
