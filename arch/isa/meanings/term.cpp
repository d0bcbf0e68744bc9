#include "arch/isa/meanings/term.h"

#include <bit>

namespace clscope::arch::isa {
namespace {

using program::Type;

Op by_kind(Term a, Op for_unsigned, Op for_signed, Op for_real) {
  return a.format.is_real() ? for_real : a.format.is_signed() ? for_signed : for_unsigned;
}

Term constant_like(Term a, std::int64_t value) {
  return a.format.is_real() ? a.real(static_cast<double>(value)) : a.bits(value);
}

Term shift_count(Term value, Term count) { return count.as_bits().to(value.as_bits().format); }

}  // namespace

Type Term::type() const {
  if (format.bits == 1) return Type::b1;
  if (format.is_real()) return format.bits == 64 ? Type::f64 : Type::f32;
  return format.bits == 64 ? Type::i64 : Type::i32;
}

Term Term::to(Format other) const {
  const Term like = as(other);
  const auto made = [&](Op op) { return Term{wave, wave->emit(op, like.type(), {id}), other}; };
  if (format.bits == 1) return select(*this, like.bits(1), like.bits(0));
  if (format.is_real() && other.is_real())
    return format.bits == other.bits ? *this : made(Op::float_resize);
  if (format.is_real())
    return made(other.is_signed() ? Op::float_to_signed : Op::float_to_unsigned);
  if (other.is_real())
    return made(format.is_signed() ? Op::signed_to_float : Op::unsigned_to_float);
  if (format.bits == other.bits) return like;
  return made(other.bits == 32 ? Op::low : format.is_signed() ? Op::sext : Op::zext);
}

Term Term::bits(std::uint64_t value) const {
  return {wave, wave->constant(program::width_of(type()), value), format};
}

Term Term::real(double value) const {
  return bits(format.bits == 64 ? std::bit_cast<std::uint64_t>(value)
                                : std::bit_cast<std::uint32_t>(static_cast<float>(value)));
}

Term Term::apply(Op op) const {
  return {wave, wave->emit(op, type(), {id}), op == Op::frexp_exponent ? kI32 : format};
}

Term Term::apply(Op op, Term b) const {
  return {wave, wave->emit(op, type(), {id, b.id}), program::is_comparison(op) ? kBool : format};
}

Term Term::apply(Op op, Term b, Term c) const {
  return {wave, wave->emit(op, type(), {id, b.id, c.id}), format};
}

Term Term::low() const { return {wave, wave->emit(Op::low, Type::i32, {id}), kU32}; }
Term Term::high() const { return {wave, wave->emit(Op::high, Type::i32, {id}), kU32}; }

Term Term::field(unsigned first, unsigned count) const {
  const Term shifted = *this >> first;
  if (first + count == format.bits) return shifted;
  if (!format.is_signed()) return shifted & ((std::int64_t{1} << count) - 1);
  return {wave, wave->emit(Op::sign_extend_low, Type::i32, {shifted.id}, count), format};
}

Term operator+(Term a, Term b) { return a.apply(by_kind(a, Op::add, Op::add, Op::fadd), b); }
Term operator-(Term a, Term b) { return a.apply(by_kind(a, Op::sub, Op::sub, Op::fsub), b); }
Term operator*(Term a, Term b) { return a.apply(by_kind(a, Op::mul, Op::mul, Op::fmul), b); }
Term operator&(Term a, Term b) { return a.apply(Op::bit_and, b); }
Term operator|(Term a, Term b) { return a.apply(Op::bit_or, b); }
Term operator^(Term a, Term b) { return a.apply(Op::bit_xor, b); }
Term operator<<(Term a, Term b) { return a.apply(Op::shl, shift_count(a, b)); }
Term operator>>(Term a, Term b) {
  return a.apply(a.format.is_signed() ? Op::ashr : Op::lshr, shift_count(a, b));
}
Term operator<(Term a, Term b) { return a.apply(by_kind(a, Op::ult, Op::slt, Op::flt), b); }
Term operator<=(Term a, Term b) { return a.apply(by_kind(a, Op::ule, Op::sle, Op::fle), b); }
Term operator>(Term a, Term b) { return b.as(a.format) < a; }
Term operator>=(Term a, Term b) { return b.as(a.format) <= a; }

#define CLSCOPE_WITH_CONSTANT(symbol) \
  Term operator symbol(Term a, std::int64_t b) { return a symbol constant_like(a, b); }
CLSCOPE_WITH_CONSTANT(+)
CLSCOPE_WITH_CONSTANT(-)
CLSCOPE_WITH_CONSTANT(*)
CLSCOPE_WITH_CONSTANT(&)
CLSCOPE_WITH_CONSTANT(|)
CLSCOPE_WITH_CONSTANT(^)
CLSCOPE_WITH_CONSTANT(<<)
CLSCOPE_WITH_CONSTANT(>>)
CLSCOPE_WITH_CONSTANT(<)
CLSCOPE_WITH_CONSTANT(<=)
CLSCOPE_WITH_CONSTANT(>)
CLSCOPE_WITH_CONSTANT(>=)
#undef CLSCOPE_WITH_CONSTANT

Term operator~(Term a) { return a ^ -1; }
Term equal(Term a, Term b) { return a.apply(by_kind(a, Op::eq, Op::eq, Op::feq), b); }
Term equal(Term a, std::int64_t b) { return equal(a, constant_like(a, b)); }
Term differs(Term a, Term b) { return a.apply(by_kind(a, Op::ne, Op::ne, Op::fne), b); }
Term differs(Term a, std::int64_t b) { return differs(a, constant_like(a, b)); }
Term min(Term a, Term b) { return a.apply(by_kind(a, Op::umin, Op::smin, Op::fmin), b); }
Term max(Term a, Term b) { return a.apply(by_kind(a, Op::umax, Op::smax, Op::fmax), b); }

Term select(Term condition, Term yes, Term no) {
  return {yes.wave, yes.wave->emit(Op::select, yes.type(), {condition.id, yes.id, no.id}),
          yes.format};
}

Term pack(Term low, Term high) {
  return {low.wave, low.wave->emit(Op::pack, Type::i64, {low.id, high.id}), kU64};
}

Term pack_halves(Term low, Term high) { return (low.as(kU32) & 0xffff) | high.as(kU32) << 16; }

}  // namespace clscope::arch::isa
