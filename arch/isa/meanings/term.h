// A typed value of wave code, with operators, so that a meaning reads like a manual's pseudocode.
#pragma once

#include <cstdint>

#include "program/wave_builder.h"

namespace clscope::arch::isa {

using program::Op;

// The type in a mnemonic: "u32", "f16". A "b" type counts as unsigned.
struct Format {
  enum class Kind : std::uint8_t { unsigned_integer, signed_integer, real, boolean };
  Kind kind = Kind::unsigned_integer;
  unsigned bits = 32;

  bool is_real() const { return kind == Kind::real; }
  bool is_signed() const { return kind == Kind::signed_integer; }
};

inline constexpr Format kU16{Format::Kind::unsigned_integer, 16};
inline constexpr Format kU32{Format::Kind::unsigned_integer, 32};
inline constexpr Format kU64{Format::Kind::unsigned_integer, 64};
inline constexpr Format kI16{Format::Kind::signed_integer, 16};
inline constexpr Format kI32{Format::Kind::signed_integer, 32};
inline constexpr Format kI64{Format::Kind::signed_integer, 64};
inline constexpr Format kF16{Format::Kind::real, 16};
inline constexpr Format kF32{Format::Kind::real, 32};
inline constexpr Format kF64{Format::Kind::real, 64};
inline constexpr Format kBool{Format::Kind::boolean, 1};

// It has 1, 32 or 64 bits: narrower operands are widened when they are read. An operator takes its
// type from the term on its left.
struct Term {
  program::WaveBuilder* wave = nullptr;
  program::ValueId id = program::kNone;
  Format format;

  program::Type type() const;
  // The same bits, read in another way.
  Term as(Format other) const { return {wave, id, other}; }
  Term as_bits() const { return as(format.bits == 64 ? kU64 : kU32); }
  // The same number in another format, as a C cast gives it, but that floats saturate.
  Term to(Format other) const;
  // Constants in this term's format.
  Term bits(std::uint64_t value) const;
  Term real(double value) const;

  Term apply(Op op) const;
  Term apply(Op op, Term b) const;
  Term apply(Op op, Term b, Term c) const;
  Term low() const;
  Term high() const;
  // `count` bits from `first` on, extended as the format says.
  Term field(unsigned first, unsigned count) const;
};

#define CLSCOPE_TERM_OPERATOR(symbol)   \
  Term operator symbol(Term a, Term b); \
  Term operator symbol(Term a, std::int64_t b);
CLSCOPE_TERM_OPERATOR(+)
CLSCOPE_TERM_OPERATOR(-)
CLSCOPE_TERM_OPERATOR(*)
CLSCOPE_TERM_OPERATOR(&)
CLSCOPE_TERM_OPERATOR(|)
CLSCOPE_TERM_OPERATOR(^)
CLSCOPE_TERM_OPERATOR(<<)
CLSCOPE_TERM_OPERATOR(>>)
CLSCOPE_TERM_OPERATOR(<)
CLSCOPE_TERM_OPERATOR(<=)
CLSCOPE_TERM_OPERATOR(>)
CLSCOPE_TERM_OPERATOR(>=)
#undef CLSCOPE_TERM_OPERATOR

Term operator~(Term a);
Term equal(Term a, Term b);
Term equal(Term a, std::int64_t b);
Term differs(Term a, Term b);
Term differs(Term a, std::int64_t b);
Term min(Term a, Term b);
Term max(Term a, Term b);
Term select(Term condition, Term yes, Term no);
Term pack(Term low, Term high);
// Two halves of 16 bits in one word.
Term pack_halves(Term low, Term high);

}  // namespace clscope::arch::isa
