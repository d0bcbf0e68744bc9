// Legalises arithmetic for the translator. LLVM IR has integers of any width, halves, and many
// intrinsics; wave code has only 1, 32 and 64 bits and a short list of operations. Each class here
// emits the wave code for one scalar operation at a given width. An `opcode` is one of
// llvm::Instruction's.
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
// The wave values that together hold one IR value.
using Parts = llvm::SmallVector<ValueId, 4>;

// Integers of 1 to 64 bits. An i1 is a b1; the others are held zero-extended to 32 or 64 bits.
class IntegerBuilder {
 public:
  IntegerBuilder(program::WaveBuilder& builder, unsigned bits) : wave_(builder), bits_(bits) {}

  Type type() const;
  ValueId constant(std::uint64_t value);
  ValueId binary(unsigned opcode, ValueId a, ValueId b);
  ValueId compare(llvm::CmpInst::Predicate predicate, ValueId a, ValueId b);
  // From an integer of another width.
  ValueId convert(ValueId value, unsigned from_bits, bool is_signed);
  // Returns kNone for an intrinsic that it does not know.
  ValueId intrinsic(llvm::Intrinsic::ID id, llvm::ArrayRef<ValueId> operands);
  ValueId overflows(unsigned opcode, bool is_signed, ValueId a, ValueId b);
  // Sign-extended to the whole 32 or 64 bits.
  ValueId sign_extended(ValueId value);
  // With the bits above the integer's width cleared.
  ValueId truncated(ValueId value);

 private:
  unsigned spare_bits() const { return (bits_ > 32 ? 64 : 32) - bits_; }
  // A constant that, unlike constant(), is not cut to the integer's width.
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
class WideIntegerBuilder {
 public:
  WideIntegerBuilder(program::WaveBuilder& builder, unsigned bits) : wave_(builder), bits_(bits) {}

  // Returns nothing for a division, which passes/wide_integers.h has expanded by now.
  Parts binary(unsigned opcode, const Parts& a, const Parts& b);
  ValueId compare(llvm::CmpInst::Predicate predicate, const Parts& a, const Parts& b);
  // From the words of an integer of another width.
  Parts convert(Parts words, unsigned from_bits, bool is_signed);

 private:
  ValueId op(Op op, ValueId a, ValueId b) { return wave_.emit(op, Type::i32, {a, b}); }
  Parts add(const Parts& a, const Parts& b, bool subtract);
  Parts multiply(const Parts& a, const Parts& b);
  Parts shift(unsigned opcode, Parts value, ValueId count);
  Parts truncated(Parts words);

  program::WaveBuilder& wave_;
  unsigned bits_;
};

// Halves, floats and doubles. An operation on halves is done in floats, and its result is rounded
// to a half.
class FloatBuilder {
 public:
  FloatBuilder(program::WaveBuilder& builder, unsigned bits) : wave_(builder), bits_(bits) {}

  ValueId binary(unsigned opcode, ValueId a, ValueId b, bool approximate);
  ValueId negate(ValueId value);
  ValueId compare(llvm::CmpInst::Predicate predicate, ValueId a, ValueId b);
  ValueId from_float(ValueId value, unsigned from_bits);
  ValueId from_integer(ValueId value, unsigned from_bits, bool is_signed);
  ValueId to_integer(ValueId value, unsigned to_bits, bool is_signed);
  // `classes` is a set of llvm::FPClassTest.
  ValueId is_of_class(ValueId value, unsigned classes);
  // Returns kNone for an intrinsic that it does not know. `approximate` is LLVM's afn flag.
  ValueId intrinsic(llvm::Intrinsic::ID id, llvm::ArrayRef<ValueId> operands, bool approximate);
  ValueId power(ValueId value, std::int32_t exponent);
  ValueId exponent(ValueId value) { return op(Op::frexp_exponent, {widened(value)}); }

 private:
  Type type() const { return bits_ == 64 ? Type::f64 : Type::f32; }
  std::uint64_t sign_bit() const { return std::uint64_t{1} << (bits_ - 1); }
  ValueId number(double value);
  ValueId op(Op op, std::initializer_list<ValueId> operands, std::uint32_t immediate = 0) {
    return wave_.emit(op, type(), operands, immediate);
  }
  // These convert a half to a float and back, and leave other types as they are.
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
