// The opcodes that work on bytes, nibbles and halves packed into a word: permutes, sums of
// differences, dot products and packing conversions.
#include "arch/isa/meanings/instruction.h"

namespace clscope::arch::isa {
namespace {

using I = Instruction;

Term word_at(I& in, unsigned index) { return in.source(index, kU32); }

// Each byte of source 2 picks one of the eight bytes (0 to 7), the sign of one of the four halves
// (8 to 11), zero (12) or all ones.
void permute_bytes(I& in) {
  const Term high = in.a();
  const Term low = in.b();
  Term result = in.constant(0);
  for (unsigned first = 0; first < 32; first += 8) {
    const Term selector = in.c().field(first, 8);
    const auto word_by = [&](int bit) { return select(equal(selector & bit, 0), low, high); };
    const Term byte = word_by(4) >> ((selector & 3) << 3);
    const Term sign = (word_by(2) << ((~selector & 1) << 4)).as(kI32) >> 31;
    const Term fixed = select(equal(selector, 12), low.bits(0), low.bits(-1));
    const Term chosen = select(selector < 8, byte, select(selector < 12, sign, fixed));
    result = result | (chosen & 0xff) << first;
  }
  in.result(result);
}

Term distance(Term a, Term b) { return max(a, b) - min(a, b); }

// Leaves out the bytes that are zero in `reference`, by clearing them in `value` too.
Term masked_sad(Term value, Term reference, Term sum) {
  const Term tops = (((reference & 0x7f7f7f7f) + 0x7f7f7f7f) | reference) & 0x80808080;
  return (value & ((tops << 1) - (tops >> 7))).apply(Op::sad, reference, sum);
}

// Compares source 1 with the four bytes that start at each of bytes 0 to 3 of source 0.
void quad_sad(I& in) {
  const Term bytes = in.source(0, kU64);
  const bool is_packed = in.says("pk");
  std::vector<Term> sums;
  for (unsigned index = 0; index < 4; ++index) {
    const Term window =
        bytes.high().apply(Op::funnel_right, bytes.low(), in.constant(8ULL * index));
    const Term sum =
        is_packed ? in.raw_source(2, index / 2) >> (index % 2 * 16) : in.raw_source(2, index);
    sums.push_back(in.says("mqsad") ? masked_sad(window, word_at(in, 1), sum)
                                    : window.apply(Op::sad, word_at(in, 1), sum));
  }
  if (is_packed) sums = {pack_halves(sums[0], sums[1]), pack_halves(sums[2], sums[3])};
  in.write_words(0, sums);
}

// In the "iu" opcodes, neg_lo says which sources are signed. With `clamp`, the sum saturates.
void integer_dot(I& in) {
  const unsigned bits = 32 / (in.word(1)[3] - '0');
  const bool is_mixed = in.word(3).starts_with("iu");
  const auto fields = [&](unsigned index) {
    const bool is_signed = is_mixed ? in.take_bit("neg_lo", index) : in.word(3).starts_with('i');
    return word_at(in, index).as(is_signed ? kI32 : kU32);
  };
  const Format format = in.result_format();
  const bool clamps = in.take_flag("clamp");
  const auto widen = [&](Term term) { return clamps ? term.as(format).to(kI64) : term; };
  Term sum = widen(in.word(1).ends_with('c') ? in.old_result(format) : in.source(2, format));
  for (unsigned first = 0; first < 32; first += bits)
    sum = sum + widen(fields(0).field(first, bits) * fields(1).field(first, bits));
  if (clamps) {
    sum = min(sum, sum.bits(format.is_signed() ? INT32_MAX : UINT32_MAX));
    sum = max(sum, sum.bits(INT32_MIN)).low();
  }
  in.result(sum);
}

void dot_of_halves(I& in) {
  const auto add_product = [&](I::Pass pass, Term sum) {
    in.set_pass(pass);
    return in.a().apply(Op::fma, in.b(), sum);
  };
  in.set_pass(I::Pass::low);
  const Term addend = in.word(1) == "dot2c" ? in.old_result(kF32) : in.source(2, kF32);
  const Term sum = add_product(I::Pass::high, add_product(I::Pass::low, addend));
  in.set_pass(I::Pass::whole);
  in.result(sum);
}

void insert_byte(I& in) {
  const Term byte = min(in.a().apply(Op::rint).to(kU32), in.constant(255));
  const Term shift = (word_at(in, 1) & 3) << 3;
  in.result((word_at(in, 2) & ~(in.constant(0xff) << shift)) | byte << shift, kU32);
}

// The nearest half, moved one step toward zero if it is the larger.
Term half_toward_zero(I& in, Term value) {
  const Term nearest = in.narrow_to_half(value);
  return select(value.apply(Op::fabs) < in.widen_half(nearest).apply(Op::fabs), nearest - 1,
                nearest);
}

Term clamped(Term value, std::int64_t least, std::int64_t most) {
  return max(min(value, value.bits(most)), value.bits(least));
}

Term saturated_short(I& in, Term value) {
  return in.result_format().is_signed() ? clamped(value, INT16_MIN, INT16_MAX)
                                        : clamped(value, 0, UINT16_MAX);
}

Term normalised_short(I& in, Term value) {
  const bool is_signed = in.result_format().is_signed();
  const std::int64_t most = is_signed ? INT16_MAX : UINT16_MAX;
  return clamped((value * most).apply(Op::rint).to(kI32), is_signed ? -most : 0, most);
}

template <Term (*Half)(I&, Term)>
void convert_pair(I& in) {
  in.result(pack_halves(Half(in, in.a()), Half(in, in.b())), kU32);
}

template <Op Operation>
void on_words(I& in) {
  in.result(word_at(in, 0).apply(Operation, word_at(in, 1), word_at(in, 2)), kU32);
}

// clang-format off
constexpr MeaningRow kMediaRows[] = {
  {"v_perm_b32", permute_bytes},
  {"v_lerp_u8", on_words<Op::lerp>},
  {"v_sad_u8", on_words<Op::sad>},
  {"v_sad_hi_u8", on_words<Op::sad_high>},
  {"v_sad_u16", [](I& in) {
     const Term a = word_at(in, 0);
     const Term b = word_at(in, 1);
     in.result(distance(a & 0xffff, b & 0xffff) + distance(a >> 16, b >> 16) + word_at(in, 2), kU32);
   }},
  {"v_sad_u32", [](I& in) { in.result(distance(in.a(), in.b()) + in.c()); }},
  {"v_msad_u8", [](I& in) { in.result(masked_sad(word_at(in, 0), word_at(in, 1), word_at(in, 2)), kU32); }},
  {"v_{qsad_pk_u16,mqsad_pk_u16,mqsad_u32}_u8", quad_sad},
  {"v_dot2_{i32_i16,u32_u16} v_dot4_{i32_i8,i32_iu8,u32_u8} v_dot8_{i32_i4,i32_iu4,u32_u4} "
   "v_dot4c_i32_i8 v_dot8c_i32_i4", integer_dot},
  {"v_dot2{,c}_f32_f16", dot_of_halves},

  {"v_cvt_pk_u8_f32", insert_byte},
  {"{v,s}_cvt_pkrtz_f16_f32", convert_pair<half_toward_zero>},
  {"v_cvt_pk_{i16_i32,u16_u32}", convert_pair<saturated_short>},
  {"v_cvt_pknorm_{i16,u16}_{f16,f32}", convert_pair<normalised_short>},
  {"v_cvt_off_f32_i4", [](I& in) { in.result(in.a().to(kF32) * in.constant(0, kF32).real(1.0 / 16)); }},
  {"v_sat_pk_u8_i16", [](I& in) {
     const Term word = in.source(0, kI32);
     in.result(clamped(word.field(0, 16), 0, 255) | clamped(word >> 16, 0, 255) << 8, kU16);
   }},
};
// clang-format on

}  // namespace

std::span<const MeaningRow> media_meanings() { return kMediaRows; }

}  // namespace clscope::arch::isa
