// The vector ALU's moves, and its arithmetic on integers and bits.
#include "arch/isa/meanings/instruction.h"

namespace clscope::arch::isa {
namespace {

using I = Instruction;

Format wide_format(Term value) { return value.format.is_signed() ? kI64 : kU64; }

// With `clamp`, a sum that was made in 64 bits is held to the range of the result.
Term saturated(I& in, Term wide) {
  const Format format = in.result_format();
  const std::int64_t span = std::int64_t{1} << (format.bits - (format.is_signed() ? 1 : 0));
  wide = wide.as(kI64);
  return min(max(wide, wide.bits(format.is_signed() ? -span : 0)), wide.bits(span - 1)).low();
}

// With four operands or more, the second is a lane mask that gets the carry or the borrow.
void add_or_subtract(I& in) {
  const bool has_carry = in.operand_count() >= 4;
  if (has_carry) in.set_destinations(2);
  Term a = in.a();
  Term b = in.b();
  if (in.word(1).ends_with("rev")) std::swap(a, b);
  const bool adds = in.word(1).starts_with("add");
  const auto combine = [&](Term x, Term y) { return adds ? x + y : x - y; };
  const Format wide = has_carry ? kU64 : wide_format(a);
  const auto widen = [&](Term x) { return (has_carry ? x.as(kU32) : x).to(wide); };
  Term sum = combine(a, b);
  const bool clamps = in.take_flag("clamp");
  if (!has_carry && !clamps) return in.result(sum);
  Term exact = combine(widen(a), widen(b));
  if (in.operand_count() == 5) {
    sum = combine(sum, in.lane_mask(2).to(kU32));
    exact = combine(exact, in.lane_mask(2).to(kU64));
  }
  in.result(clamps ? saturated(in, exact) : sum);
  if (has_carry) in.write_lane_mask(1, differs(exact.high(), 0));
}

void multiply_add(I& in) {
  const Term a = in.a();
  const Term b = in.b();
  const Term c = in.source(2, in.result_format());
  if (!in.take_flag("clamp")) return in.result(a * b + c);
  const Format wide = wide_format(a);
  in.result(saturated(in, a.to(wide) * b.to(wide) + c.to(wide)));
}

void multiply_add_64(I& in) {
  in.set_destinations(2);
  const Format wide = in.result_format();
  const Term addend = in.source(2, wide);
  const Term product = in.a().to(wide) * in.b().to(wide);
  const Term sum = product + addend;
  in.result(sum);
  // Bit 64 of the exact sum.
  const Term carry = sum.as(kU64) < addend;
  in.write_lane_mask(1, wide.is_signed() ? carry ^ (product < 0) ^ (addend < 0) : carry);
}

void multiply_high(I& in) {
  const Term a = in.a();
  in.result(a.apply(a.format.is_signed() ? Op::mulhi_s : Op::mulhi_u, in.b()));
}

void shift(I& in) {
  const bool is_reversed = in.word(1).ends_with("rev");
  const Format format = in.source_format();
  const Term value = in.source(is_reversed ? 1 : 0, format);
  Term count = in.source(is_reversed ? 0 : 1, format.bits == 16 ? kU16 : kU32);
  if (format.bits == 16) count = count & 15;
  in.result(in.word(1).starts_with("lshl") ? value << count : value >> count);
}

void extract_bit_field(I& in) {
  const Term value = in.a();
  const Term shifted = value >> in.b();
  const Term width = in.c().as(kU32) & 31;
  if (!value.format.is_signed()) return in.result(shifted & ((width.bits(1) << width) - 1));
  const Term spare = width.bits(32) - width;
  in.result(select(equal(width, 0), value.bits(0), (shifted << spare) >> spare));
}

// The counts of leading or trailing bits give -1 when there is no bit to find.
void find_first_bit(I& in) {
  Term value = in.a();
  const bool from_top = !in.says("ffbl") && !in.says("ctz") && !in.says("ff1") && !in.says("ff0");
  if (in.says("ff0")) value = ~value;
  if (value.format.is_signed()) value = value ^ (value >> (value.format.bits - 1));
  const Term count = value.apply(from_top ? Op::clz : Op::ctz).as_bits().to(kU32);
  in.result(select(equal(value, 0), count.bits(-1), count));
}

void swap_registers(I& in) {
  const Term first = in.old_result(kU32);
  in.result(in.a());
  in.write_words(1, std::array{first});
}

void swap_halves(I& in) {
  const Operand& first = in.assembly().operands.at(0);
  const Operand& second = in.assembly().operands.at(1);
  const Term moved = in.old_result(kU16);
  if (first.first == second.first) {
    const Term word = in.raw_source(0);
    return in.write_words(0,
                          std::array{first.half == second.half ? word : word << 16 | word >> 16});
  }
  const Term word = in.raw_source(0);
  in.result(in.a());
  in.write_words(1,
                 std::array{second.half == Operand::Half::high ? pack_halves(word, moved)
                                                               : pack_halves(moved, word >> 16)});
}

// clang-format off
constexpr MeaningRow kIntegerRows[] = {
  {"v_mov_{b16,b32}", [](I& in) { in.result(in.a()); }},
  {"v_cndmask_{b16,b32}", [](I& in) { in.result(select(in.lane_mask(2), in.b(), in.a())); }},
  {"v_swap_b32", swap_registers},
  {"v_swap_b16", swap_halves},
  {"v_nop", [](I&) {}},

  {"v_{add,sub,subrev}_{i16,u16,i32,u32} v_{addc,subb,subbrev}_u32", add_or_subtract},
  {"v_add3_u32", [](I& in) { in.result(in.a() + in.b() + in.c()); }},
  {"v_add_lshl_u32", [](I& in) { in.result((in.a() + in.b()) << in.c()); }},
  {"v_lshl_add_u32", [](I& in) { in.result((in.a() << in.b()) + in.c()); }},
  {"v_xad_u32", [](I& in) { in.result((in.a() ^ in.b()) + in.c()); }},
  {"v_mul_lo_{u16,i32,u32} v_mul_{i32_i24,u32_u24} s_mul_{i32,u64}",
   [](I& in) { in.result(in.a() * in.b()); }},
  {"{v,s}_mul_hi_{i32,u32} v_mul_hi_{i32_i24,u32_u24}", multiply_high},
  {"v_mad_{i32_i24,u32_u24,i32_i16,u32_u16} v_mad{,_legacy}_{i16,u16}", multiply_add},
  {"v_mad_{i64_i32,u64_u32}", multiply_add_64},

  // These take floats too.
  {"v_min_{i16,u16,i32,u32,f16,f32,f64} s_min_{f16,f32}", [](I& in) { in.result(min(in.a(), in.b())); }},
  {"v_max_{i16,u16,i32,u32,f16,f32,f64} s_max_{f16,f32}", [](I& in) { in.result(max(in.a(), in.b())); }},
  {"v_min3_{i16,u16,i32,u32,f16,f32}", [](I& in) { in.result(min(min(in.a(), in.b()), in.c())); }},
  {"v_max3_{i16,u16,i32,u32,f16,f32}", [](I& in) { in.result(max(max(in.a(), in.b()), in.c())); }},
  {"v_minmax_{i32,u32,f16,f32}", [](I& in) { in.result(max(min(in.a(), in.b()), in.c())); }},
  {"v_maxmin_{i32,u32,f16,f32}", [](I& in) { in.result(min(max(in.a(), in.b()), in.c())); }},
  {"v_med3_{i16,u16,i32,u32}",
   [](I& in) { in.result(max(min(in.a(), in.b()), min(max(in.a(), in.b()), in.c()))); }},

  {"v_and_{b16,b32}", [](I& in) { in.result(in.a() & in.b()); }},
  {"v_or_{b16,b32}", [](I& in) { in.result(in.a() | in.b()); }},
  {"v_xor_{b16,b32}", [](I& in) { in.result(in.a() ^ in.b()); }},
  {"v_not_{b16,b32}", [](I& in) { in.result(~in.a()); }},
  {"v_xnor_b32", [](I& in) { in.result(~(in.a() ^ in.b())); }},
  {"v_or3_b32", [](I& in) { in.result(in.a() | in.b() | in.c()); }},
  {"v_xor3_b32", [](I& in) { in.result(in.a() ^ in.b() ^ in.c()); }},
  {"v_and_or_b32", [](I& in) { in.result((in.a() & in.b()) | in.c()); }},
  {"v_lshl_or_b32", [](I& in) { in.result((in.a() << in.b()) | in.c()); }},
  {"v_{lshl,lshr}{,rev}_{b16,b32,b64} v_ashr{,rev}_{i16,i32,i64}", shift},
  {"v_alignbit_b32", [](I& in) { in.result(in.a().apply(Op::funnel_right, in.b(), in.c())); }},
  {"v_alignbyte_b32", [](I& in) { in.result(in.a().apply(Op::funnel_right, in.b(), in.c() << 3)); }},
  {"v_bfi_b32", [](I& in) { in.result((in.a() & in.b()) | (~in.a() & in.c())); }},
  {"v_bfe_{i32,u32}", extract_bit_field},
  {"{v,s}_bfm_b32 s_bfm_b64", [](I& in) {
     in.result(((in.constant(1, in.result_format()) << in.source(0, kU32)) - 1) << in.source(1, kU32));
   }},
  {"v_bfrev_b32 s_brev_{b32,b64}", [](I& in) { in.result(in.a().apply(Op::bit_reverse)); }},
  {"v_bcnt_u32_b32", [](I& in) { in.result(in.a().apply(Op::popcount) + in.b()); }},
  {"v_ffbh_{i32,u32} v_ffbl_b32 {v,s}_{clz_i32_u32,ctz_i32_b32,cls_i32} s_flbit_i32 "
   "s_{ff0,ff1,flbit}_i32_{b32,b64} s_{flbit,cls}_i32_i64 s_clz_i32_u64 s_ctz_i32_b64", find_first_bit},
  {"v_cvt_{i32_i16,u32_u16} s_sext_i32_{i8,i16}", [](I& in) { in.result(in.a()); }},
};
// clang-format on

}  // namespace

std::span<const MeaningRow> integer_meanings() { return kIntegerRows; }

}  // namespace clscope::arch::isa
