// Translates the IR instructions that only compute: arithmetic, comparisons, casts, address
// arithmetic, and the rearranging of vectors and structs.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/Support/KnownBits.h>

#include "frontend/wave/translator.h"
#include "program/argument_block.h"

namespace clscope::frontend {

using llvm::Instruction;
using ElementOperands = llvm::ArrayRef<ValueId>;

Parts Translator::operation(const llvm::Operator& user) {
  const unsigned opcode = user.getOpcode();
  if (Instruction::isBinaryOp(opcode)) return binary(user);
  if (Instruction::isCast(opcode)) return cast(user);
  switch (opcode) {
    case Instruction::FNeg:
      return each_element(user, 1, [&](ElementOperands x) {
        return FloatBuilder(wave_, bits_of(user.getType())).negate(x[0]);
      });
    case Instruction::ICmp:
    case Instruction::FCmp: return comparison(llvm::cast<llvm::CmpInst>(user));
    case Instruction::GetElementPtr: return address(llvm::cast<llvm::GEPOperator>(user));
    case Instruction::Freeze: return parts(user.getOperand(0));
    case Instruction::Alloca: return {wave_.i32(offset_of_.at(&user))};
    case Instruction::Load: return load(llvm::cast<llvm::LoadInst>(user));
    case Instruction::Store: store(llvm::cast<llvm::StoreInst>(user)); return {};
    case Instruction::AtomicRMW:
    case Instruction::AtomicCmpXchg: return atomic(llvm::cast<Instruction>(user));
    case Instruction::Fence: {
      // builtins/fences.cl gives a fence a memory model relaxation annotation (MMRA) only to limit
      // it to local memory.
      const bool is_local = llvm::cast<Instruction>(user).hasMetadata(llvm::LLVMContext::MD_mmra);
      wave_.append(Op::fence, Type::i32, {},
                   program::kFencesLocal | (is_local ? 0 : program::kFencesGlobal), 0);
      return {};
    }
    case Instruction::Call: return call(llvm::cast<llvm::CallBase>(user));
    default: return rearrange(user);
  }
}

Parts Translator::binary(const llvm::Operator& user) {
  const unsigned bits = bits_of(user.getType());
  const unsigned opcode = user.getOpcode();
  if (const auto* math = llvm::dyn_cast<llvm::FPMathOperator>(&user)) {
    return each_element(user, 2, [&](ElementOperands x) {
      return FloatBuilder(wave_, bits).binary(opcode, x[0], x[1], math->hasApproxFunc());
    });
  }
  if (bits > 64) {
    Parts made = WideIntegerBuilder(wave_, bits)
                     .binary(opcode, parts(user.getOperand(0)), parts(user.getOperand(1)));
    if (made.empty() || user.getType()->isVectorTy()) unsupported(user);
    return made;
  }
  const bool may_be_24_bit = context_.target.is_vliw && opcode == Instruction::Mul && bits == 32;
  return each_element(user, 2, [&](ElementOperands x) {
    const ValueId short_product = may_be_24_bit ? multiply24(user, x[0], x[1]) : kNone;
    return short_product != kNone ? short_product
                                  : IntegerBuilder(wave_, bits).binary(opcode, x[0], x[1]);
  });
}

// Uses the 24-bit multiply where both operands are known to fit, as LLVM's back end does for GCN;
// otherwise returns kNone. The instruction ignores the top 8 bits, so a mask or a sign extension
// that only sets those is bypassed.
ValueId Translator::multiply24(const llvm::Operator& user, ValueId a, ValueId b) {
  const auto fit = [&](auto significant_bits) {
    return llvm::all_of(user.operands(),
                        [&](const llvm::Value* value) { return significant_bits(value) <= 24; });
  };
  const auto bare = [&](ValueId value) {
    const program::WaveBuilder::Definition outer = wave_.definition(value);
    const program::WaveBuilder::Definition inner = wave_.definition(outer.operands[0]);
    const auto by = wave_.constant_of(outer.operands[1]);
    if (outer.op == Op::bit_and && by == 0xffffffU) return outer.operands[0];
    const bool extends = outer.op == Op::ashr && by == 8U && inner.op == Op::shl &&
                         wave_.constant_of(inner.operands[1]) == 8U;
    return extends ? inner.operands[0] : value;
  };
  if (fit([&](const llvm::Value* value) {
        return llvm::computeKnownBits(value, layout_).countMaxActiveBits();
      })) {
    return wave_.emit(Op::mul24_u, Type::i32, {bare(a), bare(b)});
  }
  if (fit([&](const llvm::Value* value) {
        return llvm::ComputeMaxSignificantBits(value, layout_);
      })) {
    return wave_.emit(Op::mul24_s, Type::i32, {bare(a), bare(b)});
  }
  return kNone;
}

Parts Translator::comparison(const llvm::CmpInst& compare) {
  const unsigned bits = bits_of(compare.getOperand(0)->getType());
  const llvm::CmpInst::Predicate predicate = compare.getPredicate();
  if (bits > 64 && !compare.getType()->isVectorTy()) {
    return {WideIntegerBuilder(wave_, bits)
                .compare(predicate, parts(compare.getOperand(0)), parts(compare.getOperand(1)))};
  }
  return each_element(compare, 2, [&](ElementOperands x) {
    return compare.isFPPredicate() ? FloatBuilder(wave_, bits).compare(predicate, x[0], x[1])
                                   : IntegerBuilder(wave_, bits).compare(predicate, x[0], x[1]);
  });
}

Parts Translator::cast(const llvm::Operator& user) {
  llvm::Type* source = user.getOperand(0)->getType();
  llvm::Type* result = user.getType();
  const unsigned from = bits_of(source);
  const unsigned to = bits_of(result);
  const unsigned opcode = user.getOpcode();
  if (opcode == Instruction::BitCast) {
    const Parts bits = parts(user.getOperand(0));
    return from == to ? bits : from_words(to_words(bits, source), result);
  }
  if (std::max(from, to) > 64) {
    if (!source->isIntegerTy() || !result->isIntegerTy()) unsupported(user);
    const Parts words = to_words(parts(user.getOperand(0)), source);
    return from_words(
        WideIntegerBuilder(wave_, to).convert(words, from, opcode == Instruction::SExt), result);
  }
  return each_element(user, 1, [&](ElementOperands x) {
    switch (opcode) {
      case Instruction::FPExt:
      case Instruction::FPTrunc: return FloatBuilder(wave_, to).from_float(x[0], from);
      case Instruction::SIToFP:
      case Instruction::UIToFP:
        return FloatBuilder(wave_, to).from_integer(x[0], from, opcode == Instruction::SIToFP);
      case Instruction::FPToSI:
      case Instruction::FPToUI:
        return FloatBuilder(wave_, from).to_integer(x[0], to, opcode == Instruction::FPToSI);
      case Instruction::AddrSpaceCast:
        return cast_address_space(x[0], source->getPointerAddressSpace(),
                                  result->getPointerAddressSpace());
      default: return IntegerBuilder(wave_, to).convert(x[0], from, opcode == Instruction::SExt);
    }
  });
}

// A generic pointer into local or private memory is the offset, with an aperture as its high half.
// Offset 0 is a valid address there, so those spaces' null pointer is all ones.
ValueId Translator::cast_address_space(ValueId pointer, unsigned from, unsigned to) {
  const auto is_offset = [](unsigned space) { return space == kLocal || space == kPrivate; };
  if (is_offset(from) == is_offset(to)) return pointer;
  if (is_offset(to)) {
    return wave_.emit(Op::select, Type::i32,
                      {wave_.emit(Op::eq, Type::i64, {pointer, wave_.i64(0)}), wave_.i32(~0U),
                       wave_.emit(Op::low, Type::i32, {pointer})});
  }
  const ValueId aperture =
      wave_.i32(from == kLocal ? program::kLocalAperture : program::kPrivateAperture);
  return wave_.emit(Op::select, Type::i64,
                    {wave_.emit(Op::eq, Type::i32, {pointer, wave_.i32(~0U)}), wave_.i64(0),
                     wave_.emit(Op::pack, Type::i64, {pointer, aperture})});
}

Parts Translator::address(const llvm::GEPOperator& user) {
  return each_element(user, user.getNumOperands(), [&](ElementOperands x) {
    IntegerBuilder pointer(wave_, bits_of(user.getType()));
    ValueId sum = x[0];
    auto step = llvm::gep_type_begin(user);
    for (const ValueId index : x.drop_front()) {
      ValueId bytes = kNone;
      if (llvm::StructType* record = step.getStructTypeOrNull()) {
        bytes = pointer.constant(
            layout_.getStructLayout(record)->getElementOffset(*wave_.constant_of(index)));
      } else {
        bytes = pointer.binary(Instruction::Mul,
                               pointer.convert(index, bits_of(step.getOperand()->getType()), true),
                               pointer.constant(step.getSequentialElementStride(layout_)));
      }
      sum = pointer.binary(Instruction::Add, sum, bytes);
      ++step;
    }
    return sum;
  });
}

unsigned Translator::first_part(llvm::Type* aggregate, llvm::ArrayRef<unsigned> indices) const {
  unsigned first = 0;
  for (const unsigned index : indices) {
    if (aggregate->isArrayTy()) {
      aggregate = aggregate->getArrayElementType();
      first += index * part_count(aggregate);
    } else {
      for (llvm::Type* earlier : aggregate->subtypes().take_front(index))
        first += part_count(earlier);
      aggregate = aggregate->getStructElementType(index);
    }
  }
  return first;
}

// Select, and the instructions that move the elements of vectors and the fields of structs.
Parts Translator::rearrange(const llvm::Operator& user) {
  if (user.getNumOperands() == 0 || user.getType()->isVoidTy()) unsupported(user);
  Parts first = parts(user.getOperand(0));
  const auto choose = [&](ValueId condition, ValueId a, ValueId b) {
    return wave_.emit(Op::select, wave_.integer_type(a), {condition, a, b});
  };
  const auto index_in = [&](unsigned operand) {
    const llvm::Value* index = user.getOperand(operand);
    return IntegerBuilder(wave_, 32).convert(single(index), bits_of(index->getType()), false);
  };
  // LLVM's back end may index registers here. The machine reader keeps the count only if it does.
  const auto count_indices = [&](ValueId index) {
    const auto* instruction = llvm::dyn_cast<Instruction>(&user);
    const Tag tag = instruction != nullptr ? tag_of(*instruction) : kNoTag;
    if (tag != kNoTag && !context_.target.is_vliw && !wave_.constant_of(index))
      wave_.append(Op::count_indices, Type::i32, {index}, tag, 0);
  };
  const auto is_index = [&](ValueId index, unsigned position) {
    return wave_.emit(Op::eq, Type::i32, {index, wave_.i32(position)});
  };
  const auto pick = [&](ValueId index, const Parts& choices) {
    if (const auto fixed = wave_.constant_of(index)) return choices[*fixed % choices.size()];
    if (wave_.width(choices[0]) == program::Width::b1) {
      ValueId chosen = choices[0];
      for (unsigned at = 1; at < choices.size(); ++at)
        chosen = choose(is_index(index, at), choices[at], chosen);
      return chosen;
    }
    std::vector<ValueId> operands{index};
    operands.insert(operands.end(), choices.begin(), choices.end());
    return wave_.append(Op::extract, wave_.integer_type(choices[0]), operands, 0, 1);
  };
  const unsigned stride = part_count(user.getType()->getScalarType());  // Between elements.
  switch (user.getOpcode()) {
    case Instruction::Select: {
      Parts made = parts(user.getOperand(1));
      const Parts others = parts(user.getOperand(2));
      for (std::size_t part = 0; part < made.size(); ++part)
        made[part] = choose(first[first.size() == 1 ? 0 : part / stride], made[part], others[part]);
      return made;
    }
    case Instruction::ExtractElement: {
      const ValueId is_outside = check_index(user, index_in(1));
      count_indices(index_in(1));
      Parts made;
      for (unsigned part = 0; part < stride; ++part) {
        Parts choices;
        for (unsigned at = part; at < first.size(); at += stride) choices.push_back(first[at]);
        made.push_back(choose(is_outside, wave_.constant(wave_.width(first[0]), 0),
                              pick(index_in(1), choices)));
      }
      return made;
    }
    case Instruction::InsertElement: {
      const ValueId index = index_in(2);
      check_index(user, index);
      count_indices(index);
      const Parts element = parts(user.getOperand(1));
      for (unsigned part = 0; part < first.size(); ++part)
        first[part] = choose(is_index(index, part / stride), element[part % stride], first[part]);
      return first;
    }
    case Instruction::ShuffleVector: {
      first.append(parts(user.getOperand(1)));
      Parts made;
      for (const int index : llvm::cast<llvm::ShuffleVectorInst>(user).getShuffleMask()) {
        for (unsigned part = 0; part < stride; ++part) {
          made.push_back(index < 0 ? wave_.constant(wave_.width(first[0]), 0)
                                   : first[index * stride + part]);
        }
      }
      return made;
    }
    case Instruction::ExtractValue: {
      const unsigned start = first_part(user.getOperand(0)->getType(),
                                        llvm::cast<llvm::ExtractValueInst>(user).getIndices());
      return Parts(llvm::ArrayRef(first).slice(start, part_count(user.getType())));
    }
    case Instruction::InsertValue:
      llvm::copy(parts(user.getOperand(1)),
                 first.begin() + first_part(user.getType(),
                                            llvm::cast<llvm::InsertValueInst>(user).getIndices()));
      return first;
    default: unsupported(user);
  }
}

}  // namespace clscope::frontend
