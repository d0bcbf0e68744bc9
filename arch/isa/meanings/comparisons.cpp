// Comparisons. The vector ALU's give a lane mask, and the scalar ALU's set SCC.
#include "arch/isa/meanings/instruction.h"

namespace clscope::arch::isa {
namespace {

// A test that starts with "n", but for "ne", is the opposite of the rest of its name.
Term passes(std::string_view test, Term a, Term b) {
  if (test == "lt") return a < b;
  if (test == "le") return a <= b;
  if (test == "gt") return a > b;
  if (test == "ge") return a >= b;
  if (test == "eq") return equal(a, b);
  if (test == "ne" || test == "neq") return differs(a, b);
  if (test == "lg") return a.format.is_real() ? (a < b) | (a > b) : differs(a, b);
  if (test == "o") return equal(a, a) & equal(b, b);
  if (test == "u") return ~passes("o", a, b);
  if (test.starts_with('n')) return ~passes(test.substr(1), a, b);
  return a.as(kBool).bits(test == "f" ? 0 : 1);
}

// Source 1 has a bit for each class: signalling and quiet NaN, then from minus infinity through
// normal, subnormal and zero up to plus infinity. It looks at bits, so nothing is flushed.
Term is_in_class(Instruction& in) {
  const unsigned width = in.source_format().bits;
  const Term bits = in.source(0, {Format::Kind::unsigned_integer, width});
  const unsigned fraction_bits = width == 64 ? 52 : width == 32 ? 23 : 10;
  const auto sign = static_cast<std::int64_t>(std::uint64_t{1} << (width - 1));
  const std::int64_t least_normal = std::int64_t{1} << fraction_bits;
  const std::int64_t infinity = ~sign & -least_normal & (width == 64 ? -1 : 2 * sign - 1);
  const Term size = bits & ~sign;
  const Term rank =
      differs(size, 0).to(kU32) + (size >= least_normal).to(kU32) + equal(size, infinity).to(kU32);
  const Term of_number = select(differs(bits & sign, 0), rank.bits(5) - rank, rank + 6);
  const Term of_nan = differs(size & (least_normal / 2), 0).to(kU32);
  return differs(in.source(1, kU32) >> select(size > infinity, of_nan, of_number) & 1, 0);
}

// v_cmpx also writes EXEC, and on RDNA nothing else.
void compare_lanes(Instruction& in) {
  const bool has_mask = in.operand_count() == 3;
  in.set_destinations(has_mask ? 1 : 0);
  const Term bit = in.says("class") ? is_in_class(in) : passes(in.word(2), in.a(), in.b());
  if (has_mask) in.write_lane_mask(0, bit);
  if (in.word(1) == "cmpx") in.write_exec(bit);
}

void compare_scalars(Instruction& in) {
  in.set_destinations(0);
  const Term b = in.word(1) == "cmpk" ? in.b().field(0, 16) : in.b();
  in.write_scc(passes(in.word(2), in.a(), b));
}

#define FLOAT_TESTS "{f,lt,eq,le,gt,lg,ge,o,u,nge,nlg,ngt,nle,neq,nlt,t,tru}"
constexpr MeaningRow kComparisonRows[] = {
    {"v_cmp{,x}_{f,lt,eq,le,gt,ne,ge,t}_{i16,u16,i32,u32,i64,u64} v_cmp{,x}_class_{f16,f32,f64} "
     "v_cmp{,x}_" FLOAT_TESTS "_{f16,f32,f64}",
     compare_lanes},
    {"s_cmp{,k}_{eq,lg,gt,ge,lt,le}_{i32,u32} s_cmp_{eq,lg}_u64 s_cmp_" FLOAT_TESTS "_{f16,f32}",
     compare_scalars},
};
#undef FLOAT_TESTS

}  // namespace

std::span<const MeaningRow> comparison_meanings() { return kComparisonRows; }

}  // namespace clscope::arch::isa
