// WideIntegerBuilder: operations on integers of over 64 bits, a 32-bit word at a time. They come
// from __int128, and from the optimiser when it merges copies or treats a vector as bits.
#include <llvm/IR/Instructions.h>

#include "frontend/wave/arithmetic.h"

namespace clscope::frontend {

using llvm::CmpInst;
using llvm::Instruction;

Parts WideIntegerBuilder::truncated(Parts words) {
  if (bits_ % 32 != 0)
    words.back() = op(Op::bit_and, words.back(), wave_.i32((1U << bits_ % 32) - 1));
  return words;
}

Parts WideIntegerBuilder::convert(Parts words, unsigned from_bits, bool is_signed) {
  ValueId fill = wave_.i32(0);
  if (is_signed) {
    if (from_bits % 32 != 0)
      words.back() = wave_.emit(Op::sign_extend_low, Type::i32, {words.back()}, from_bits % 32);
    fill = op(Op::ashr, words.back(), wave_.i32(31));
  }
  words.resize(llvm::divideCeil(bits_, 32), fill);
  return truncated(words);
}

Parts WideIntegerBuilder::add(const Parts& a, const Parts& b, bool subtract) {
  IntegerBuilder longs(wave_, 64);
  Parts sum;
  ValueId carry = wave_.i32(subtract ? 1 : 0);
  for (std::size_t word = 0; word < a.size(); ++word) {
    const ValueId other = subtract ? op(Op::bit_xor, b[word], wave_.i32(~0U)) : b[word];
    ValueId total = longs.convert(carry, 32, false);
    for (const ValueId term : {a[word], other}) {
      total = longs.binary(Instruction::Add, total, longs.convert(term, 32, false));
    }
    sum.push_back(wave_.emit(Op::low, Type::i32, {total}));
    carry = wave_.emit(Op::high, Type::i32, {total});
  }
  return sum;
}

Parts WideIntegerBuilder::multiply(const Parts& a, const Parts& b) {
  const std::size_t size = a.size();
  Parts product(size, wave_.i32(0));
  for (std::size_t row = 0; row < size; ++row) {
    if (wave_.constant_of(b[row]) == 0U) continue;
    Parts lows(size + 1, wave_.i32(0));
    Parts highs = lows;
    for (std::size_t word = 0; row + word < size; ++word) {
      lows[row + word] = op(Op::mul, a[word], b[row]);
      highs[row + word + 1] = op(Op::mulhi_u, a[word], b[row]);
    }
    product = add(add(product, lows, false), highs, false);
  }
  return product;
}

Parts WideIntegerBuilder::shift(unsigned opcode, Parts value, ValueId count) {
  const int size = value.size();
  const bool is_left = opcode == Instruction::Shl;
  // Extend the value by one word, which supplies the zeros or sign bits that a right shift brings
  // in.
  value =
      WideIntegerBuilder(wave_, 32 * (size + 1)).convert(value, bits_, opcode == Instruction::AShr);
  const auto word_at = [&](int index) {
    return index < 0 ? wave_.i32(0) : value[std::min(index, size)];
  };
  const ValueId words = op(Op::lshr, count, wave_.i32(5));
  const auto moved = [&](int index) {
    const int direction = is_left ? -1 : 1;
    if (const auto fixed = wave_.constant_of(words))
      return word_at(index + direction * static_cast<int>(*fixed));
    std::vector<ValueId> choices{words};
    for (int by = 0; by < size; ++by) choices.push_back(word_at(index + direction * by));
    return wave_.append(Op::extract, Type::i32, choices, 0, 1);
  };
  const ValueId rest = op(Op::bit_and, count, wave_.i32(31));
  Parts shifted;
  for (int index = 0; index < size; ++index) {
    const int top = is_left ? index : index + 1;
    shifted.push_back(
        IntegerBuilder(wave_, 32).intrinsic(is_left ? llvm::Intrinsic::fshl : llvm::Intrinsic::fshr,
                                            {moved(top), moved(top - 1), rest}));
  }
  return shifted;
}

Parts WideIntegerBuilder::binary(unsigned opcode, const Parts& a, const Parts& b) {
  if (Instruction::isShift(opcode)) return truncated(shift(opcode, a, b.front()));
  if (opcode == Instruction::Mul) return truncated(multiply(a, b));
  if (opcode == Instruction::Add || opcode == Instruction::Sub)
    return truncated(add(a, b, opcode == Instruction::Sub));
  Parts result;
  for (std::size_t word = 0; Instruction::isBitwiseLogicOp(opcode) && word < a.size(); ++word) {
    result.push_back(IntegerBuilder(wave_, 32).binary(opcode, a[word], b[word]));
  }
  return result;
}

ValueId WideIntegerBuilder::compare(CmpInst::Predicate predicate, const Parts& a, const Parts& b) {
  // The highest word that differs decides.
  ValueId result = wave_.boolean(CmpInst::isTrueWhenEqual(predicate));
  for (std::size_t word = 0; word < a.size(); ++word) {
    const bool is_top = word + 1 == a.size();
    const ValueId decided =
        is_top
            ? IntegerBuilder(wave_, bits_ - 32 * word)
                  .compare(predicate, bits_ % 32 == 1 ? op(Op::ne, a[word], wave_.i32(0)) : a[word],
                           bits_ % 32 == 1 ? op(Op::ne, b[word], wave_.i32(0)) : b[word])
            : IntegerBuilder(wave_, 32).compare(llvm::ICmpInst::getUnsignedPredicate(predicate),
                                                a[word], b[word]);
    result = wave_.emit(Op::select, Type::b1, {op(Op::eq, a[word], b[word]), result, decided});
  }
  return result;
}

}  // namespace clscope::frontend
