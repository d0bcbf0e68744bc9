// How the translator splits IR values and constants into parts, and repacks their bits.
#include <llvm/IR/Constants.h>

#include "frontend/wave/translator.h"

namespace clscope::frontend {
namespace {

unsigned element_count(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? vector->getNumElements() : 1;
}

}  // namespace

unsigned Translator::bits_of(llvm::Type* type) const {
  return layout_.getTypeSizeInBits(type->getScalarType());
}

void Translator::list_widths(llvm::Type* type,
                             llvm::SmallVectorImpl<program::Width>& widths) const {
  if (type->isStructTy()) {
    for (llvm::Type* field : type->subtypes()) list_widths(field, widths);
  } else if (type->isArrayTy()) {
    for (unsigned index = 0; index < type->getArrayNumElements(); ++index)
      list_widths(type->getArrayElementType(), widths);
  } else if (const unsigned bits = bits_of(type); bits > 64) {
    widths.append(element_count(type) * llvm::divideCeil(bits, 32), program::Width::b32);
  } else if (bits == 1) {
    widths.append(element_count(type), program::Width::b1);
  } else {
    widths.append(element_count(type), bits > 32 ? program::Width::b64 : program::Width::b32);
  }
}

unsigned Translator::part_count(llvm::Type* type) const {
  llvm::SmallVector<program::Width, 16> widths;
  list_widths(type, widths);
  return widths.size();
}

Parts Translator::parts(const llvm::Value* value) {
  if (const auto* constant = llvm::dyn_cast<llvm::Constant>(value))
    return constant_parts(*constant);
  const auto found = parts_.find(value);
  if (found == parts_.end()) unsupported(*value);
  return found->second;
}

Parts Translator::constant_parts(const llvm::Constant& constant) {
  llvm::Type* type = constant.getType();
  Parts made;
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&constant))
    return {address_of_global(*global)};
  if (llvm::isa<llvm::ConstantExpr>(constant))
    return operation(llvm::cast<llvm::Operator>(constant));
  if (constant.isNullValue() || llvm::isa<llvm::UndefValue>(constant)) {
    llvm::SmallVector<program::Width> widths;
    list_widths(type, widths);
    for (const program::Width width : widths) made.push_back(wave_.constant(width, 0));
    return made;
  }
  if (type->isAggregateType() || type->isVectorTy()) {
    for (unsigned index = 0; const llvm::Constant* element = constant.getAggregateElement(index);
         ++index) {
      made.append(constant_parts(*element));
    }
    return made;
  }
  if (!llvm::isa<llvm::ConstantInt, llvm::ConstantFP>(constant)) unsupported(constant);
  const auto* number = llvm::dyn_cast<llvm::ConstantFP>(&constant);
  const llvm::APInt value =
      number != nullptr ? number->getValue().bitcastToAPInt() : constant.getUniqueInteger();
  const unsigned bits = value.getBitWidth();
  if (bits <= 64) return {IntegerBuilder(wave_, bits).constant(value.getZExtValue())};
  for (unsigned bit = 0; bit < bits; bit += 32) {
    made.push_back(wave_.i32(value.extractBitsAsZExtValue(std::min(32U, bits - bit), bit)));
  }
  return made;
}

Parts Translator::to_words(const Parts& parts, llvm::Type* type) {
  const unsigned bits = bits_of(type);
  if (bits > 64) return parts;
  Parts words(llvm::divideCeil(bits * parts.size(), 32), wave_.i32(0));
  const auto put = [&](ValueId field, unsigned position, unsigned width) {
    const unsigned word = position / 32;
    const unsigned shift = position % 32;
    const auto merge = [&](unsigned index, Op op, unsigned by) {
      words[index] = wave_.emit(Op::bit_or, Type::i32,
                                {words[index], wave_.emit(op, Type::i32, {field, wave_.i32(by)})});
    };
    merge(word, Op::shl, shift);
    if (shift + width > 32) merge(word + 1, Op::lshr, 32 - shift);
  };
  for (unsigned index = 0; index < parts.size(); ++index) {
    put(IntegerBuilder(wave_, 32).convert(parts[index], bits, false), index * bits,
        std::min(bits, 32U));
    if (bits > 32)
      put(wave_.emit(Op::high, Type::i32, {parts[index]}), index * bits + 32, bits - 32);
  }
  return words;
}

Parts Translator::from_words(const Parts& words, llvm::Type* type) {
  const unsigned bits = bits_of(type);
  if (bits > 64)
    return WideIntegerBuilder(wave_, bits * element_count(type))
        .convert(words, 32 * words.size(), false);
  const auto get = [&](unsigned position, unsigned width) {
    const unsigned word = position / 32;
    const unsigned shift = position % 32;
    const ValueId field = shift + width > 32
                              ? wave_.emit(Op::funnel_right, Type::i32,
                                           {words[word + 1], words[word], wave_.i32(shift)})
                              : wave_.emit(Op::lshr, Type::i32, {words[word], wave_.i32(shift)});
    if (shift + width == 32) return field;
    return wave_.emit(Op::bit_and, Type::i32,
                      {field, wave_.i32(llvm::maskTrailingOnes<std::uint32_t>(width))});
  };
  Parts made;
  for (unsigned index = 0; index < element_count(type); ++index) {
    ValueId element = get(index * bits, std::min(bits, 32U));
    if (bits > 32)
      element = wave_.emit(Op::pack, Type::i64, {element, get(index * bits + 32, bits - 32)});
    if (bits == 1) element = wave_.emit(Op::ne, Type::i32, {element, wave_.i32(0)});
    made.push_back(element);
  }
  return made;
}

// A scalar operand among vectors is used for every element.
Parts Translator::each_element(const llvm::User& user, unsigned operand_count, ElementRule rule) {
  llvm::SmallVector<Parts, 3> operands;
  std::size_t count = 1;
  for (unsigned index = 0; index < operand_count; ++index) {
    if (bits_of(user.getOperand(index)->getType()) > 64) unsupported(user);
    count = std::max(count, operands.emplace_back(parts(user.getOperand(index))).size());
  }
  Parts made;
  for (std::size_t element = 0; element < count; ++element) {
    Parts scalars;
    for (const Parts& operand : operands)
      scalars.push_back(operand[operand.size() == 1 ? 0 : element]);
    made.push_back(rule(scalars));
    if (made.back() == kNone) unsupported(user);
  }
  return made;
}

}  // namespace clscope::frontend
