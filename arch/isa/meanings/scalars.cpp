// The scalar ALU's own opcodes, most of which also set SCC. Those that compute as a vector opcode
// does stand in that one's row.
#include "arch/isa/meanings/instruction.h"

namespace clscope::arch::isa {
namespace {

using I = Instruction;
constexpr std::uint32_t kExec = program::scalar_register::kExec;

void result_and_nonzero(I& in, Term value) {
  in.result(value);
  in.write_scc(differs(value, 0));
}

// SCC gets the carry or the borrow of unsigned numbers, and the overflow of signed ones.
void add_scalars(I& in, Term a, Term b) {
  const bool adds = !in.word(1).starts_with("sub");
  const auto combine = [&](Term x, Term y) { return adds ? x + y : x - y; };
  Term sum = combine(a, b);
  if (a.format.bits == 64) return in.result(sum);
  const Format wide = a.format.is_signed() ? kI64 : kU64;
  Term exact = combine(a.to(wide), b.to(wide));
  if (in.says("addc") || in.says("subb")) {
    sum = combine(sum, in.scc().to(kU32));
    exact = combine(exact, in.scc().to(wide));
  }
  in.result(sum);
  in.write_scc(differs(exact, sum.to(wide)));
}

Term bitwise(std::string_view name, Term a, Term b) {
  if (name == "and") return a & b;
  if (name == "or") return a | b;
  if (name == "xor") return a ^ b;
  if (name == "xnor") return ~(a ^ b);
  if (name.starts_with('n')) return ~bitwise(name.substr(1), a, b);
  const std::string_view plain = name.substr(0, name.size() - 2);
  return name.ends_with("n1") ? bitwise(plain, ~a, b) : bitwise(plain, a, ~b);
}

// The destination gets the old EXEC, or from a "wrexec" opcode the new one.
void change_exec(I& in) {
  const Term old = in.scalar(kExec, in.source_format());
  const Term next = bitwise(in.word(1), in.a(), old);
  in.result(in.says("wrexec") ? next : old);
  in.write_scalar(kExec, next);
  in.write_scc(differs(next, 0));
}

// Source 1 has the field's first bit in its low half, and its width in its high half.
void extract_scalar_field(I& in) {
  const Term value = in.a();
  const Term control = in.source(1, kU32);
  const Term width = min(control.field(16, 7), control.bits(value.format.bits));
  const Term spare = width.bits(value.format.bits) - width;
  result_and_nonzero(in,
                     select(equal(width, 0), value.bits(0), value >> control << spare >> spare));
}

void choose_scalar(I& in) {
  const Term takes_first = in.says("min") ? in.a() < in.b() : in.a() > in.b();
  in.result(select(takes_first, in.a(), in.b()));
  in.write_scc(takes_first);
}

void set_bit(I& in) {
  const Term old = in.old_result(in.result_format());
  const Term bit = old.bits(1) << in.source(0, kU32);
  in.result(in.says("bitset1") ? old | bit : old & ~bit);
}

void test_bit(I& in) {
  in.set_destinations(0);
  in.write_scc(equal(in.a() >> in.source(1, kU32) & 1, in.says("bitcmp1") ? 1 : 0));
}

void shift_and_add(I& in) {
  const Term sum = (in.a().to(kU64) << (in.word(1).back() - '0')) + in.b().to(kU64);
  in.result(sum.low());
  in.write_scc(differs(sum.high(), 0));
}

void pack_scalar_halves(I& in) {
  const auto half = [&](unsigned index) {
    return in.source(index, kU32) >> (in.word(2)[index] == 'h' ? 16 : 0);
  };
  in.result(pack_halves(half(0), half(1)));
}

// Every group of four bits becomes all ones if any of them is set.
void whole_quads(I& in) {
  const Term pairs = in.a() | in.a() >> 1;
  result_and_nonzero(in, ((pairs | pairs >> 2) & 0x1111111111111111) * 15);
}

Term size_of(Term value) { return max(value, value.bits(0) - value); }
Term short_literal(I& in) { return in.a().field(0, 16); }

// clang-format off
constexpr MeaningRow kScalarRows[] = {
  {"s_mov_{b32,b64}", [](I& in) { in.result(in.a()); }},
  {"s_movk_i32", [](I& in) { in.result(short_literal(in)); }},
  {"s_cselect_{b32,b64}", [](I& in) { in.result(select(in.scc(), in.a(), in.b())); }},
  {"s_cmov_{b32,b64}", [](I& in) { in.result(select(in.scc(), in.a(), in.old_result(in.result_format()))); }},
  {"s_cmovk_i32", [](I& in) { in.result(select(in.scc(), short_literal(in), in.old_result(kI32))); }},

  {"s_{add,sub}_{i32,u32,u64} s_{addc,subb}_u32", [](I& in) { add_scalars(in, in.a(), in.b()); }},
  {"s_addk_i32", [](I& in) { add_scalars(in, in.old_result(kI32), short_literal(in)); }},
  {"s_mulk_i32", [](I& in) { in.result(in.old_result(kI32) * short_literal(in)); }},
  {"s_lshl{1,2,3,4}_add_u32", shift_and_add},
  {"s_{min,max}_{i32,u32}", choose_scalar},
  {"s_abs_i32", [](I& in) { result_and_nonzero(in, size_of(in.a())); }},
  {"s_absdiff_i32", [](I& in) { result_and_nonzero(in, size_of(in.a() - in.b())); }},

  {"s_{and,or,xor,nand,nor,xnor,andn2,orn2}_{b32,b64}",
   [](I& in) { result_and_nonzero(in, bitwise(in.word(1), in.a(), in.b())); }},
  {"s_not_{b32,b64}", [](I& in) { result_and_nonzero(in, ~in.a()); }},
  {"s_{and,or,xor,nand,nor,xnor,andn1,andn2,orn1,orn2}_saveexec_{b32,b64} "
   "s_{andn1,andn2}_wrexec_{b32,b64}", change_exec},
  {"s_wqm_{b32,b64}", whole_quads},
  {"s_lshl_{b32,b64}", [](I& in) { result_and_nonzero(in, in.a() << in.source(1, kU32)); }},
  {"s_lshr_{b32,b64} s_ashr_{i32,i64}", [](I& in) { result_and_nonzero(in, in.a() >> in.source(1, kU32)); }},
  {"s_bfe_{i32,u32,i64,u64}", extract_scalar_field},
  {"s_bcnt1_i32_{b32,b64}", [](I& in) { result_and_nonzero(in, in.a().apply(Op::popcount).to(kU32)); }},
  {"s_bcnt0_i32_{b32,b64}", [](I& in) { result_and_nonzero(in, (~in.a()).apply(Op::popcount).to(kU32)); }},
  {"s_bitset{0,1}_{b32,b64}", set_bit},
  {"s_bitcmp{0,1}_{b32,b64}", test_bit},
  {"s_pack_{ll,lh,hl,hh}_b32_b16", pack_scalar_halves},
};
// clang-format on

}  // namespace

std::span<const MeaningRow> scalar_meanings() { return kScalarRows; }

}  // namespace clscope::arch::isa
