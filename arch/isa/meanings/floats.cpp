// Arithmetic on floats, and conversions. Halves are computed as floats and rounded again, which
// gives the same bits but for a fused multiply-add.
#include <cmath>
#include <numbers>

#include "arch/isa/meanings/instruction.h"

namespace clscope::arch::isa {
namespace {

using I = Instruction;

Term is_nan(Term value) { return differs(value, value); }
Term is_infinite(Term value) { return equal(value.apply(Op::fabs), value.real(HUGE_VAL)); }

// Direct3D 9's rule: zero times anything is zero.
Term legacy_product(Term a, Term b) { return select(equal(a, 0) | equal(b, 0), a.real(0), a * b); }

Term multiply_add_of(I& in, Term a, Term b, Term c) {
  const bool is_fused = in.word(1).starts_with("fma");
  const bool is_half = in.result_format().bits == 16 && !in.word(2).starts_with("mix");
  if (in.says("legacy") && !is_half) {
    return select(equal(a, 0) | equal(b, 0), c + 0, a.apply(is_fused ? Op::fma : Op::fmad, b, c));
  }
  if (!is_half) return a.apply(is_fused ? Op::fma : Op::fmad, b, c);
  if (is_fused) return a.to(kF64).apply(Op::fma, b.to(kF64), c.to(kF64));
  return in.widen_half(in.narrow_to_half(a * b)) + c;
}

// Each source is a float, or with its bit of op_sel_hi one of the halves of its register.
void mixed_multiply_add(I& in) {
  const auto source = [&](unsigned index) {
    return in.source(index, in.take_bit("op_sel_hi", index) ? kF16 : kF32);
  };
  in.result(multiply_add_of(in, source(0), source(1), source(2)));
}

Term biased_exponent(Term value) {
  return (value.format.bits == 64 ? value.high().field(20, 11) : value.as(kU32).field(23, 8))
      .as(kI32);
}

Term scaled_by(Term value, int exponent) {
  return value.apply(Op::ldexp, value.as(kI32).bits(exponent));
}

// The first step of an exact division scales the numerator, the denominator or both, so that no
// later step meets a subnormal number. Its lane mask says that the quotient must be scaled back.
void scale_for_division(I& in) {
  in.set_destinations(2);
  const bool is_double = in.source_format().bits == 64;
  const int step = is_double ? 128 : 64;
  const int bias = is_double ? 1023 : 127;
  const Term value = in.a();
  const Term below = in.b();
  const Term above = in.c();
  const auto true_exponent = [](Term x) { return x.apply(Op::frexp_exponent); };
  const Term is_far = biased_exponent(above) - biased_exponent(below) >= (is_double ? 768 : 96);
  const Term is_below_subnormal = equal(biased_exponent(below), 0);
  const Term is_reciprocal_subnormal = biased_exponent(below) >= 2 * bias - 1;
  const Term is_quotient_subnormal = true_exponent(above) - true_exponent(below) <= 1 - bias;
  const Term is_above_tiny = biased_exponent(above) <= (is_double ? 53 : 23);
  const Term up = scaled_by(value, step);
  const Term down = scaled_by(value, -step);
  const Term is_below = equal(value.as_bits(), below.as_bits());

  Term scaled = select(is_above_tiny, up, value);
  scaled = select(is_quotient_subnormal, select(is_below, value, up), scaled);
  scaled = select(is_reciprocal_subnormal, select(is_quotient_subnormal & ~is_below, value, down),
                  scaled);
  scaled = select(is_below_subnormal, up, scaled);
  scaled = select(is_far, select(is_below, up, value), scaled);
  const Term has_zero = equal(below, 0) | equal(above, 0);
  in.result(select(has_zero, value.real(NAN), scaled));
  in.write_lane_mask(1, ~has_zero & (is_far | (~is_below_subnormal & is_quotient_subnormal)));
}

// The last multiply-add of a division, which undoes the scaling before it rounds.
void multiply_add_and_scale(I& in) {
  const Term c = in.c();
  const bool is_double = c.format.bits == 64;
  const Term exact = in.a().to(kF64).apply(Op::fma, in.b().to(kF64), c.to(kF64));
  const int step = is_double ? 128 : 64;
  const Term rescaled = select(biased_exponent(c) > (is_double ? 1023 : 127),
                               scaled_by(exact, step), scaled_by(exact, -step));
  in.result(select(in.lane_mask(3), rescaled.to(c.format), in.a().apply(Op::fma, in.b(), c)));
}

// Gives the quotient its sign, and settles the cases of zero, infinity and NaN.
void fix_up_quotient(I& in) {
  const Term quotient = in.a();
  const Term below = in.b();
  const Term above = in.c();
  const auto is_special = [](Term x) { return equal(x, 0) | is_infinite(x) | is_nan(x); };
  const Term gap = biased_exponent(above) - biased_exponent(below);
  Term size = select(is_nan(quotient), quotient.real(HUGE_VAL), quotient.apply(Op::fabs));
  size = select(gap < (quotient.format.bits == 64 ? -1075 : -150), size.real(0), size);
  const Term is_negative =
      (below.as_bits() ^ above.as_bits()).as(quotient.format.bits == 64 ? kI64 : kI32) < 0;
  in.result(select(is_special(below) | is_special(above), above.apply(Op::fdiv, below),
                   select(is_negative, size.apply(Op::fneg), size)));
}

void fraction(I& in) {
  const Term value = in.a();
  const unsigned bits = in.source_format().bits;
  const double below_one = 1 - std::ldexp(1.0, bits == 64 ? -53 : bits == 32 ? -24 : -11);
  const Term part = value - value.apply(Op::floor);
  in.result(select(is_nan(part), part, min(part, part.real(below_one))));
}

// The angle is in whole turns.
void sine_or_cosine(I& in) {
  const Term turns = in.a();
  const Term angle = (turns - turns.apply(Op::rint)).to(kF64);
  in.result((angle * angle.real(2 * std::numbers::pi))
                .to(kF32)
                .apply(in.says("sin") ? Op::sin : Op::cos));
}

void median(I& in) {
  const Term a = in.a();
  const Term b = in.b();
  const Term c = in.c();
  in.result(select(is_nan(a) | is_nan(b) | is_nan(c), min(min(a, b), c),
                   max(min(a, b), min(max(a, b), c))));
}

// Unlike min and max, these give a NaN if either operand is one.
void minimum_or_maximum(I& in) {
  const Term a = in.a();
  const Term b = in.b();
  in.result(select(is_nan(a) | is_nan(b), a + b, in.says("minimum") ? min(a, b) : max(a, b)));
}

void convert(I& in) {
  const Format to = in.result_format();
  const Term value = in.a();
  if (to.bits != 16) return in.result(value.to(to));
  if (to.is_real()) return in.result(value.to(kF32));
  const Term whole = value.to(kI32);
  in.result(min(max(whole, whole.bits(to.is_signed() ? INT16_MIN : 0)),
                whole.bits(to.is_signed() ? INT16_MAX : UINT16_MAX)));
}

template <Op Operation>
void unary(I& in) {
  in.result(in.a().apply(Operation));
}

// clang-format off
constexpr MeaningRow kFloatRows[] = {
  {"{v,s}_add_{f16,f32} v_add_f64", [](I& in) { in.result(in.a() + in.b()); }},
  {"{v,s}_sub_{f16,f32}", [](I& in) { in.result(in.a() - in.b()); }},
  {"v_subrev_{f16,f32}", [](I& in) { in.result(in.b() - in.a()); }},
  {"{v,s}_mul_{f16,f32} v_mul_f64", [](I& in) { in.result(in.a() * in.b()); }},
  {"v_mul_legacy_f32", [](I& in) { in.result(legacy_product(in.a(), in.b())); }},
  {"v_{mad,fma}{,_legacy}_{f16,f32} v_fma_f64 v_{mad,fma}{ak,mk}_{f16,f32} s_fma{ak,mk}_f32",
   [](I& in) { in.result(multiply_add_of(in, in.a(), in.b(), in.c())); }},
  {"v_{mac,fmac}{,_legacy}_f32 v_{mac,fmac}_f16 s_fmac_{f16,f32}",
   [](I& in) { in.result(multiply_add_of(in, in.a(), in.b(), in.old_result(in.result_format()))); }},
  {"v_{mad,fma}_mix_f32 v_{mad,fma}_mix{lo,hi}_f16", mixed_multiply_add},
  {"v_min_legacy_f32", [](I& in) { in.result(select(in.a() < in.b(), in.a(), in.b())); }},
  {"v_max_legacy_f32", [](I& in) { in.result(select(in.a() >= in.b(), in.a(), in.b())); }},
  {"{v,s}_{minimum,maximum}_{f16,f32} v_{minimum,maximum}_f64", minimum_or_maximum},
  {"v_med3_{f16,f32}", median},

  {"v_div_scale_{f32,f64}", scale_for_division},
  {"v_div_fmas_{f32,f64}", multiply_add_and_scale},
  {"v_div_fixup_{f16,f32,f64} v_div_fixup_legacy_f16", fix_up_quotient},
  {"v_rcp_{f16,f32,f64} v_rcp_iflag_f32 v_s_rcp_{f16,f32}", unary<Op::rcp>},
  {"v_rsq_{f16,f32,f64} v_s_rsq_{f16,f32}", unary<Op::rsqrt>},
  {"v_sqrt_{f16,f32,f64} v_s_sqrt_{f16,f32}", unary<Op::sqrt>},
  {"v{,_s}_exp_{f16,f32}", unary<Op::exp2>},
  {"v{,_s}_log_{f16,f32}", unary<Op::log2>},
  {"v_{sin,cos}_{f16,f32}", sine_or_cosine},

  {"{v,s}_floor_{f16,f32} v_floor_f64", unary<Op::floor>},
  {"{v,s}_ceil_{f16,f32} v_ceil_f64", unary<Op::ceil>},
  {"{v,s}_trunc_{f16,f32} v_trunc_f64", unary<Op::ftrunc>},
  {"{v,s}_rndne_{f16,f32} v_rndne_f64", unary<Op::rint>},
  {"v_fract_{f16,f32,f64}", fraction},
  {"v_frexp_mant_{f16,f32,f64}", unary<Op::frexp_mantissa>},
  {"v_frexp_exp_{i16_f16,i32_f32,i32_f64}", unary<Op::frexp_exponent>},
  {"v_ldexp_{f16,f32,f64}", [](I& in) {
     in.result(in.a().apply(Op::ldexp, in.source(1, in.source_format().bits == 16 ? kI16 : kI32)));
   }},

  {"{v,s}_cvt_f32_{i32,u32,f16} {v,s}_cvt_{i32,u32,f16}_f32 v_cvt_f64_{i32,u32,f32} "
   "v_cvt_{i32,u32,f32}_f64 v_cvt_f16_{i16,u16} v_cvt_{i16,u16}_f16", convert},
  {"s_cvt_hi_f32_f16", [](I& in) { in.result(in.widen_half(in.source(0, kU32) >> 16)); }},
  {"v_cvt_f32_ubyte{0,1,2,3}",
   [](I& in) { in.result(in.source(0, kU32).field(8 * (in.word(3).back() - '0'), 8).to(kF32)); }},
  {"v_cvt_flr_i32_f32", [](I& in) { in.result(in.a().apply(Op::floor).to(kI32)); }},
  {"v_cvt_rpi_i32_f32", [](I& in) { in.result((in.a() + in.a().real(0.5)).apply(Op::floor).to(kI32)); }},
  {"v_pack_b32_f16",
   [](I& in) { in.result(pack_halves(in.narrow_to_half(in.a()), in.narrow_to_half(in.b()))); }},
};
// clang-format on

}  // namespace

std::span<const MeaningRow> float_meanings() { return kFloatRows; }

}  // namespace clscope::arch::isa
