// Selects instructions for floating-point operations and conversions.
//
// The longer sequences stand for those of AMD's compiler, which are not published. A launch's
// results come from the wave code, and sim/isa checks that these give the same.
#include <bit>
#include <cmath>

#include "frontend/vliw/arithmetic.h"

namespace clscope::frontend::vliw {
namespace {

using program::Op;

Operand f32(float value) { return lit(std::bit_cast<std::uint32_t>(value)); }
DwordPair f64(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return {lit(bits), lit(bits >> 32)};
}
DwordPair minus(DwordPair x) { return {x.low, negated(x.high)}; }
DwordPair magnitude(DwordPair x) { return {x.low, absolute(x.high)}; }

Operand fmul(VliwBuilder& b, Operand x, Operand y) {
  return x.is(kOne) ? y : b.float_op("MUL_IEEE", {x, y});
}
Operand fmad(VliwBuilder& b, Operand x, Operand y, Operand z) {
  return b.float_op("MULADD_IEEE", {x, y, z});
}
DwordPair dadd(VliwBuilder& b, DwordPair x, DwordPair y) {
  return b.fp64("ADD_64", {x, y}, SlotDemand::two);
}
DwordPair dmul(VliwBuilder& b, DwordPair x, DwordPair y) {
  return b.fp64("MUL_64", {x, y}, SlotDemand::four);
}
DwordPair dfma(VliwBuilder& b, DwordPair x, DwordPair y, DwordPair z) {
  return b.fp64(b.rules().has_fused_fma ? "FMA_64" : "MULADD_64", {x, y, z}, SlotDemand::four);
}
Operand dtest(VliwBuilder& b, std::string_view opcode, DwordPair x, DwordPair y) {
  return b.fp64(opcode, {x, y}, SlotDemand::two, 1).low;
}
DwordPair widened(VliwBuilder& b, Operand x) {
  return b.fp64("FLT32_TO_FLT64", {{lit(0), x}}, SlotDemand::two);
}
Operand narrowed(VliwBuilder& b, DwordPair x) {
  return b.fp64("FLT64_TO_FLT32", {x}, SlotDemand::two, 1).low;
}

// On a chip without FMA, each factor is split in two so that the partial products are exact, and
// they give the product's rounding error.
Operand fused(VliwBuilder& b, Operand x, Operand y, Operand z) {
  if (b.rules().has_fused_fma) return b.float_op("FMA", {x, y, z}, SlotDemand::vector);
  const Operand x_head = b.bit_and(x, lit(0xfffff000));
  const Operand y_head = b.bit_and(y, lit(0xfffff000));
  const Operand x_tail = b.float_op("ADD", {x, negated(x_head)});
  const Operand y_tail = b.float_op("ADD", {y, negated(y_head)});
  const Operand product = fmul(b, x, y);
  Operand error = fmad(b, x_head, y_head, negated(product));
  error = fmad(b, x_tail, y_tail, fmad(b, x_tail, y_head, fmad(b, x_head, y_tail, error)));
  const Operand sum = b.float_op("ADD", {product, z});
  const Operand part = b.float_op("ADD", {sum, negated(product)});
  const Operand lost = b.float_op("ADD", {z, negated(part)});
  return b.float_op("ADD", {sum, b.float_op("ADD", {lost, error})});
}

Operand power_of_two(VliwBuilder& b, Operand exponent) {
  return b.shl(b.add(exponent, lit(127)), lit(23));
}

// The hardware takes the angle in revolutions, so it is divided by 2 pi and reduced to [-0.5, 0.5).
Operand trigonometric(VliwBuilder& b, std::string_view opcode, Operand x) {
  const Operand turns = b.float_op("FRACT", {fmad(b, x, f32(0.15915494F), f32(0.5F))});
  return b.transcendental(opcode, b.float_op("ADD", {turns, f32(-0.5F)}));
}

Operand lower32(VliwBuilder& b, const ArithmeticInstruction& op) {
  const Operand x = op.in[0].low;
  const Operand y = op.in.size() > 1 ? op.in[1].low : Operand{};
  const bool quick = op.instruction.immediate == 1;
  const auto inverted = [&](Operand mask) { return b.bit_xor(mask, lit(~0U)); };
  switch (op.instruction.op) {
    case Op::feq: return b.float_op("SETE_DX10", {x, y});
    case Op::fne: return b.float_op("SETNE_DX10", {x, y});
    case Op::flt: return b.float_op("SETGT_DX10", {y, x});
    case Op::fle: return b.float_op("SETGE_DX10", {y, x});
    case Op::fnlt: return inverted(b.float_op("SETGT_DX10", {y, x}));
    case Op::fnle: return inverted(b.float_op("SETGE_DX10", {y, x}));
    case Op::fadd: return b.float_op("ADD", {x, y});
    case Op::fsub: return b.float_op("ADD", {x, negated(y)});
    case Op::fmul: return fmul(b, x, y);
    case Op::fma: return fused(b, x, y, op.in[2].low);
    case Op::fmad: return fmad(b, x, y, op.in[2].low);
    case Op::fneg: return negated(x);
    case Op::fabs: return absolute(x);
    case Op::fmin: return b.float_op("MIN_DX10", {x, y});
    case Op::fmax: return b.float_op("MAX_DX10", {x, y});
    case Op::fdiv: {
      if (y.is_literal()) return fmul(b, x, f32(1 / std::bit_cast<float>(y.value)));
      if (quick) return fmul(b, x, b.transcendental("RECIP_IEEE", y));
      // A huge divisor is scaled first, or its reciprocal would be flushed to zero.
      const Operand scale =
          b.select(b.float_op("SETGT_DX10", {absolute(y), f32(0x1p96F)}), f32(0x1p-32F), f32(1));
      return fmul(b, scale, fmul(b, x, b.transcendental("RECIP_IEEE", fmul(b, y, scale))));
    }
    case Op::sqrt: {
      const Operand root = b.transcendental("SQRT_IEEE", x);
      if (quick) return root;
      const Operand tiny = b.float_op("SETGT_DX10", {f32(0x1p-126F), absolute(x)});
      return b.select(tiny, b.bit_and(x, lit(0x80000000)), root);
    }
    case Op::rcp: return b.transcendental("RECIP_IEEE", x);
    case Op::rsqrt: return b.transcendental("RECIPSQRT_IEEE", x);
    case Op::exp2: return b.transcendental("EXP_IEEE", x);
    case Op::log2: return b.transcendental("LOG_IEEE", x);
    case Op::sin: return trigonometric(b, "SIN", x);
    case Op::cos: return trigonometric(b, "COS", x);
    case Op::floor: return b.float_op("FLOOR", {x});
    case Op::ceil: return b.float_op("CEIL", {x});
    case Op::ftrunc: return b.float_op("TRUNC", {x});
    case Op::rint: return b.float_op("RNDNE", {x});
    case Op::ldexp: {
      if (y.is_literal() && y.value + 126 < 254) return fmul(b, x, power_of_two(b, y));
      const Operand exponent = b.int_op("MIN_INT", {b.int_op("MAX_INT", {y, lit(-252)}), lit(254)});
      const Operand half = b.ashr(exponent, lit(1));
      const Operand first = fmul(b, x, power_of_two(b, half));
      return fmul(b, first, power_of_two(b, b.sub(exponent, half)));
    }
    default: {
      const Operand biased = b.field(x, 23, 8, false);
      const Operand special = b.unsigned_greater(b.add(biased, lit(~0U)), lit(253));
      if (op.instruction.op == Op::frexp_exponent)
        return b.select(special, lit(0), b.add(biased, lit(-126)));
      return b.select(special, x, b.bit_or(b.bit_and(x, lit(0x807fffff)), f32(0.5F)));
    }
  }
}

// An estimate of 1 / x, or of 1 / sqrt(x). R700, the chip without bit operations, also lacks the
// fp64 instructions for these, and uses the fp32 ones.
DwordPair estimate(VliwBuilder& b, bool of_root, DwordPair x) {
  if (b.rules().has_bit_operations)
    return b.fp64(of_root ? "RECIPSQRT_64" : "RECIP_64", {x}, SlotDemand::four);
  return widened(b, b.transcendental(of_root ? "RECIPSQRT_IEEE" : "RECIP_IEEE", narrowed(b, x)));
}

DwordPair floor64(VliwBuilder& b, DwordPair x) {
  return dadd(b, x, minus(b.fp64("FRACT_64", {x}, SlotDemand::two)));
}

// The fraction of an infinity is a NaN, which MIN_64 drops.
DwordPair floor64_of_any(VliwBuilder& b, DwordPair x) {
  const DwordPair fraction = b.fp64("FRACT_64", {x}, SlotDemand::two);
  return dadd(b, x, minus(b.fp64("MIN_64", {fraction, f64(1)}, SlotDemand::two)));
}

DwordPair with_sign_of(VliwBuilder& b, DwordPair positive, DwordPair x) {
  return {positive.low, b.bit_or(positive.high, b.bit_and(x.high, lit(0x80000000)))};
}

DwordPair lower64(VliwBuilder& b, const ArithmeticInstruction& op) {
  const DwordPair x = op.in[0];
  const DwordPair y = op.in.size() > 1 ? op.in[1] : DwordPair{};
  const auto inverted = [&](Operand mask) { return DwordPair{b.bit_xor(mask, lit(~0U))}; };
  switch (op.instruction.op) {
    case Op::feq: return {dtest(b, "SETE_64", x, y)};
    case Op::fne: return {dtest(b, "SETNE_64", x, y)};
    case Op::flt: return {dtest(b, "SETGT_64", y, x)};
    case Op::fle: return {dtest(b, "SETGE_64", y, x)};
    case Op::fnlt: return inverted(dtest(b, "SETGT_64", y, x));
    case Op::fnle: return inverted(dtest(b, "SETGE_64", y, x));
    case Op::fadd: return dadd(b, x, y);
    case Op::fsub: return dadd(b, x, minus(y));
    case Op::fmul: return dmul(b, x, y);
    case Op::fma:
    case Op::fmad: return dfma(b, x, y, op.in[2]);
    case Op::fneg: return minus(x);
    case Op::fabs: return magnitude(x);
    case Op::fmin: return b.fp64("MIN_64", {x, y}, SlotDemand::two);
    case Op::fmax: return b.fp64("MAX_64", {x, y}, SlotDemand::two);
    case Op::rcp: return estimate(b, false, x);
    case Op::rsqrt: return estimate(b, true, x);
    case Op::fdiv: {
      const DwordPair rough = estimate(b, false, y);
      DwordPair inverse = rough;
      for (int step = 0; step < 2; ++step) {
        inverse = dfma(b, dfma(b, minus(y), inverse, f64(1)), inverse, inverse);
      }
      const DwordPair quotient = dmul(b, x, inverse);
      const DwordPair exact = dfma(b, dfma(b, minus(y), quotient, x), inverse, quotient);
      // Refining a zero or an infinity gives a NaN.
      return b.select(dtest(b, "SETE_64", exact, exact), exact, dmul(b, x, rough));
    }
    case Op::sqrt: {
      const DwordPair inverse = estimate(b, true, x);
      DwordPair root = dmul(b, x, inverse);
      DwordPair half = dmul(b, inverse, f64(0.5));
      const DwordPair error = dfma(b, minus(half), root, f64(0.5));
      root = dfma(b, root, error, root);
      half = dfma(b, half, error, half);
      for (int step = 0; step < 2; ++step)
        root = dfma(b, dfma(b, minus(root), root, x), half, root);
      // Only the zeros and +infinity are twice their own size, and each is its own root.
      return b.select(dtest(b, "SETE_64", x, dadd(b, magnitude(x), magnitude(x))), x, root);
    }
    case Op::floor: return floor64_of_any(b, x);
    case Op::ceil: return minus(floor64_of_any(b, minus(x)));
    case Op::ftrunc: return with_sign_of(b, floor64_of_any(b, magnitude(x)), x);
    case Op::rint: {
      const DwordPair rounded = dadd(b, dadd(b, magnitude(x), f64(0x1p52)), f64(-0x1p52));
      const DwordPair result = with_sign_of(b, rounded, x);
      return b.select(dtest(b, "SETGE_64", magnitude(x), f64(0x1p52)), x, result);
    }
    case Op::ldexp: return b.fp64("LDEXP_64", {x, {y.low, lit(0)}}, SlotDemand::two);
    case Op::frexp_exponent: return {b.fp64("FREXP_64", {x}, SlotDemand::four, 1).low};
    default: return b.fp64("FREXP_64", {x}, SlotDemand::four);
  }
}

// A double with the high dword of 2^52 and the low dword x is 2^52 + x.
DwordPair uint_to_double(VliwBuilder& b, Operand x) {
  return dadd(b, {b.without_modifiers(x), f64(0x1p52).high}, f64(-0x1p52));
}

// Converts straight from the word, if `x` is one byte of it.
std::optional<Operand> byte_to_float(VliwBuilder& b, Operand x) {
  static constexpr std::array kOpcodes = {"UBYTE0_FLT", "UBYTE1_FLT", "UBYTE2_FLT", "UBYTE3_FLT"};
  const Operation* field = b.definition(x);
  if (field == nullptr || !b.rules().has_bit_operations) return std::nullopt;
  const auto& in = field->operands;
  for (unsigned byte = 0; byte < kOpcodes.size(); ++byte) {
    if ((field->opcode == "AND_INT" && byte == 0 && in[1].is(0xff)) ||
        (field->opcode == "LSHR_INT" && byte == 3 && in[1].is(24)) ||
        (field->opcode == "BFE_UINT" && in[1].is(8 * byte) && in[2].is(8)))
      return b.int_op(kOpcodes.at(byte), {in[0]}, SlotDemand::vector);
  }
  return std::nullopt;
}

DwordPair integer_to_float(VliwBuilder& b, const ArithmeticInstruction& op, bool is_signed) {
  const bool in_vector_slots = b.rules().vector_slots_convert;
  const bool wide = op.instruction.type == program::Type::f64;
  DwordPair x = op.in[0];
  if (!wide && (!op.source_is_wide || x.high.is(0))) {
    if (const std::optional<Operand> converted = byte_to_float(b, x.low)) return {*converted};
    return {b.convert(is_signed && !op.source_is_wide ? "INT_TO_FLT" : "UINT_TO_FLT",
                      b.without_modifiers(x.low), in_vector_slots)};
  }
  const Operand sign = is_signed ? b.ashr(op.source_is_wide ? x.high : x.low, lit(31)) : lit(0);
  x = negate64_if(b, x, sign);
  const Operand sign_bit = b.bit_and(sign, lit(0x80000000));
  if (wide) {
    DwordPair result = uint_to_double(b, x.low);
    if (op.source_is_wide) result = dfma(b, uint_to_double(b, x.high), f64(0x1p32), result);
    return {result.low, b.bit_or(result.high, sign_bit)};
  }
  const Operand zeros = leading_zeros(b, x.high);
  const DwordPair top = shift64(b, Op::shl, x, zeros);
  const Operand sticky = b.bit_or(top.high, b.int_op("MIN_UINT", {top.low, lit(1)}));
  const Operand head = b.convert("UINT_TO_FLT", sticky, in_vector_slots);
  return {b.bit_or(fmul(b, head, power_of_two(b, b.sub(lit(32), zeros))), sign_bit)};
}

DwordPair to_integer(VliwBuilder& b, const ArithmeticInstruction& op, bool is_signed) {
  const program::VliwRules& rules = b.rules();
  const bool wide = op.instruction.type == program::Type::i64;
  const DwordPair x = op.in[0];
  const auto to_uint = [&](Operand value) {
    return b.convert("FLT_TO_UINT", value, rules.vector_slots_convert);
  };
  if (!wide && !op.source_is_wide) {
    const Operand whole = b.float_op("TRUNC", {x.low});
    return {is_signed ? b.convert("FLT_TO_INT", whole, rules.vector_slots_truncate)
                      : to_uint(whole)};
  }
  // The maximum makes a NaN 0, and for an unsigned result a negative number too.
  const double too_large = std::ldexp(1.0, (wide ? 64 : 32) - (is_signed ? 1 : 0));
  DwordPair result;
  Operand saturates;
  if (op.source_is_wide) {
    const DwordPair size =
        b.fp64("MAX_64", {is_signed ? magnitude(x) : x, f64(0)}, SlotDemand::two);
    saturates = dtest(b, "SETGE_64", size, f64(too_large));
    DwordPair whole = floor64(b, size);
    if (wide) {
      const DwordPair upper = floor64(b, dmul(b, whole, f64(0x1p-32)));
      result.high = dadd(b, upper, f64(0x1p52)).low;
      whole = dfma(b, upper, f64(-0x1p32), whole);
    }
    result.low = dadd(b, whole, f64(0x1p52)).low;
  } else {
    // FLT_TO_UINT makes a NaN 0 by itself.
    const Operand size = is_signed ? absolute(x.low) : b.float_op("MAX_DX10", {x.low, lit(0)});
    saturates = b.float_op("SETGE_DX10", {size, f32(static_cast<float>(too_large))});
    const Operand whole = b.float_op("TRUNC", {size});
    const Operand upper = b.float_op("FLOOR", {fmul(b, whole, f32(0x1p-32F))});
    result = {to_uint(fmad(b, upper, f32(-0x1p32F), whole)), to_uint(upper)};
  }
  const Operand sign = is_signed ? b.ashr(op.source_is_wide ? x.high : x.low, lit(31)) : lit(0);
  const Operand top = b.bit_xor(sign, lit(is_signed ? 0x7fffffff : ~0U));
  result = negate64_if(b, result, sign);
  if (!wide) return {b.select(saturates, top, result.low)};
  return b.select(saturates, DwordPair{b.bit_xor(sign, lit(~0U)), top}, result);
}

Operand from_half(VliwBuilder& b, Operand x) {
  if (b.rules().has_bit_operations) return b.int_op("FLT16_TO_FLT32", {x}, SlotDemand::vector);
  const Operand bits = b.shl(b.bit_and(x, lit(0x7fff)), lit(13));
  const Operand finite = fmul(b, bits, f32(0x1p112F));
  const Operand special = b.bit_or(bits, lit(0x7f800000));
  const Operand positive = b.select(b.unsigned_greater(bits, lit(0x0f7fffff)), special, finite);
  return b.bit_or(positive, b.shl(b.bit_and(x, lit(0x8000)), lit(16)));
}

Operand to_half(VliwBuilder& b, Operand x) {
  if (b.rules().has_bit_operations) return b.float_op("FLT32_TO_FLT16", {x}, SlotDemand::vector);
  const Operand scaled = fmul(b, absolute(x), f32(0x1p-112F));
  const Operand odd = b.field(scaled, 13, 1, false);
  const Operand rounded = b.lshr(b.add(b.add(scaled, lit(0xfff)), odd), lit(13));
  const Operand positive = b.int_op("MIN_UINT", {rounded, lit(0x7c00)});
  return b.bit_or(positive, b.bit_and(b.lshr(x, lit(16)), lit(0x8000)));
}

}  // namespace

DwordPair lower_float(VliwBuilder& b, const ArithmeticInstruction& op) {
  const DwordPair x = op.in[0];
  switch (op.instruction.op) {
    case Op::float_resize: return op.source_is_wide ? DwordPair{narrowed(b, x)} : widened(b, x.low);
    case Op::signed_to_float: return integer_to_float(b, op, true);
    case Op::unsigned_to_float: return integer_to_float(b, op, false);
    case Op::float_to_signed: return to_integer(b, op, true);
    case Op::float_to_unsigned: return to_integer(b, op, false);
    case Op::half_to_float: return {from_half(b, x.low)};
    case Op::float_to_half: return {to_half(b, op.source_is_wide ? narrowed(b, x) : x.low)};
    default: return op.source_is_wide ? lower64(b, op) : DwordPair{lower32(b, op)};
  }
}

}  // namespace clscope::frontend::vliw
