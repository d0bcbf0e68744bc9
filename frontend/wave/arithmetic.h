// Integer and floating-point operations of any width that LLVM has, in terms of wave code's few.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Intrinsics.h>

#include "program/wave_builder.h"

namespace clscope::frontend {

using program::kNone;
using program::Op;
using program::Type;
using program::ValueId;
using Parts = llvm::SmallVector<ValueId, 4>;

// Integers of 1 to 64 bits. One bit is a b1; others are zero-extended to 32 or 64 bits.
class Integers {
 public:
  Integers(program::WaveBuilder& builder, unsigned bits) : wave_(builder), bits_(bits) {}

  Type type() const;
  ValueId constant(std::uint64_t value);
  ValueId binary(unsigned opcode, ValueId a, ValueId b);
  ValueId compare(llvm::CmpInst::Predicate predicate, ValueId a, ValueId b);
  // From an integer of another width.
  ValueId convert(ValueId value, unsigned from_bits, bool is_signed);
  // kNone when it is no intrinsic on integers.
  ValueId intrinsic(llvm::Intrinsic::ID id, llvm::ArrayRef<ValueId> operands);
  ValueId overflows(unsigned opcode, bool is_signed, ValueId a, ValueId b);
  // Sign-extended to the whole 32 or 64 bits.
  ValueId extended(ValueId value);
  ValueId wrapped(ValueId value);

 private:
  unsigned spare_bits() const { return (bits_ > 32 ? 64 : 32) - bits_; }
  ValueId raw(std::uint64_t value) { return wave_.constant(width_of(type()), value); }
  ValueId op(Op op, ValueId a, ValueId b) { return wave_.emit(op, type(), {a, b}); }
  ValueId select(ValueId condition, ValueId a, ValueId b) {
    return wave_.emit(Op::select, type(), {condition, a, b});
  }
  ValueId funnel(bool is_left, ValueId high, ValueId low, ValueId count);
  ValueId saturating(unsigned opcode, bool is_signed, ValueId a, ValueId b);
  ValueId swap_bytes(ValueId value);

  program::WaveBuilder& wave_;
  unsigned bits_;
};

// Integers of more than 64 bits, as 32-bit words from the lowest up.
class WideIntegers {
 public:
  WideIntegers(program::WaveBuilder& builder, unsigned bits) : wave_(builder), bits_(bits) {}

  // Empty for a division, which LLVM never introduces at these widths.
  Parts binary(unsigned opcode, const Parts& a, const Parts& b);
  ValueId compare(llvm::CmpInst::Predicate predicate, const Parts& a, const Parts& b);
  // From the words of an integer of another width.
  Parts convert(Parts words, unsigned from_bits, bool is_signed);

 private:
  ValueId op(Op op, ValueId a, ValueId b) { return wave_.emit(op, Type::i32, {a, b}); }
  Parts add(const Parts& a, const Parts& b, bool subtract);
  Parts multiply(const Parts& a, const Parts& b);
  Parts shift(unsigned opcode, Parts value, ValueId count);
  Parts wrapped(Parts words);

  program::WaveBuilder& wave_;
  unsigned bits_;
};

// Halves, floats and doubles. A half is computed as a float and rounded once.
class Floats {
 public:
  Floats(program::WaveBuilder& builder, unsigned bits) : wave_(builder), bits_(bits) {}

  ValueId binary(unsigned opcode, ValueId a, ValueId b, bool approximate);
  ValueId negate(ValueId value);
  ValueId compare(llvm::CmpInst::Predicate predicate, ValueId a, ValueId b);
  ValueId from_float(ValueId value, unsigned from_bits);
  ValueId from_integer(ValueId value, unsigned from_bits, bool is_signed);
  ValueId to_integer(ValueId value, unsigned to_bits, bool is_signed);
  // `classes` is a set of llvm::FPClassTest.
  ValueId is_of_class(ValueId value, unsigned classes);
  // kNone when it is no intrinsic on floats.
  ValueId intrinsic(llvm::Intrinsic::ID id, llvm::ArrayRef<ValueId> operands, bool approximate);
  ValueId exponent(ValueId value) { return op(Op::frexp_exponent, {widened(value)}); }

 private:
  Type type() const { return bits_ == 64 ? Type::f64 : Type::f32; }
  Type bits_type() const { return bits_ == 64 ? Type::i64 : Type::i32; }
  std::uint64_t sign_bit() const { return std::uint64_t{1} << (bits_ - 1); }
  ValueId number(double value);
  ValueId op(Op op, std::initializer_list<ValueId> operands, std::uint32_t immediate = 0) {
    return wave_.emit(op, type(), operands, immediate);
  }
  ValueId widened(ValueId value);
  ValueId rounded(ValueId value);
  ValueId copy_sign(ValueId magnitude, ValueId sign);
  ValueId on_widened(llvm::Intrinsic::ID id, llvm::ArrayRef<ValueId> operands, bool approximate);
  ValueId exponential(ValueId x, double log2_of_base, bool approximate);
  ValueId logarithm(ValueId x, double scale, bool approximate);

  program::WaveBuilder& wave_;
  unsigned bits_;
};

}  // namespace clscope::frontend
