// IntegerBuilder: operations on integers of up to 64 bits.
#include <llvm/IR/Instruction.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include "frontend/wave/arithmetic.h"

namespace clscope::frontend {

using llvm::CmpInst;
using llvm::Instruction;
namespace Intrinsic = llvm::Intrinsic;

Type IntegerBuilder::type() const {
  if (bits_ == 1) return Type::b1;
  return bits_ <= 32 ? Type::i32 : Type::i64;
}

ValueId IntegerBuilder::constant(std::uint64_t value) {
  return raw(value & llvm::maskTrailingOnes<std::uint64_t>(bits_));
}

ValueId IntegerBuilder::truncated(ValueId value) { return op(Op::bit_and, value, constant(~0ULL)); }

ValueId IntegerBuilder::sign_extended(ValueId value) {
  if (spare_bits() == 0) return value;
  if (bits_ < 32) return wave_.emit(Op::sign_extend_low, Type::i32, {value}, bits_);
  return op(Op::ashr, op(Op::shl, value, raw(spare_bits())), raw(spare_bits()));
}

ValueId IntegerBuilder::binary(unsigned opcode, ValueId a, ValueId b) {
  switch (opcode) {
    case Instruction::And: return op(Op::bit_and, a, b);
    case Instruction::Or: return op(Op::bit_or, a, b);
    case Instruction::Xor: return op(Op::bit_xor, a, b);
    default: break;
  }
  if (bits_ == 1) {
    IntegerBuilder words(wave_, 32);
    return convert(words.binary(opcode, words.convert(a, 1, false), words.convert(b, 1, false)), 32,
                   false);
  }
  switch (opcode) {
    case Instruction::Add: return truncated(op(Op::add, a, b));
    case Instruction::Sub: return truncated(op(Op::sub, a, b));
    case Instruction::Mul: return truncated(op(Op::mul, a, b));
    case Instruction::UDiv: return truncated(op(Op::udiv, a, b));
    case Instruction::URem: return op(Op::urem, a, b);
    case Instruction::SDiv: return truncated(op(Op::sdiv, sign_extended(a), sign_extended(b)));
    case Instruction::SRem: return truncated(op(Op::srem, sign_extended(a), sign_extended(b)));
    case Instruction::Shl: return truncated(op(Op::shl, a, b));
    case Instruction::LShr: return op(Op::lshr, a, b);
    default: return truncated(op(Op::ashr, sign_extended(a), b));
  }
}

ValueId IntegerBuilder::compare(CmpInst::Predicate predicate, ValueId a, ValueId b) {
  const bool is_signed = CmpInst::isSigned(predicate);
  if (bits_ == 1) {
    IntegerBuilder words(wave_, 32);
    return words.compare(predicate, words.convert(a, 1, is_signed), words.convert(b, 1, is_signed));
  }
  if (is_signed) {
    a = sign_extended(a);
    b = sign_extended(b);
  }
  switch (predicate) {
    case CmpInst::ICMP_EQ: return op(Op::eq, a, b);
    case CmpInst::ICMP_NE: return op(Op::ne, a, b);
    case CmpInst::ICMP_ULT: return op(Op::ult, a, b);
    case CmpInst::ICMP_ULE: return op(Op::ule, a, b);
    case CmpInst::ICMP_UGT: return op(Op::ult, b, a);
    case CmpInst::ICMP_UGE: return op(Op::ule, b, a);
    case CmpInst::ICMP_SLT: return op(Op::slt, a, b);
    case CmpInst::ICMP_SLE: return op(Op::sle, a, b);
    case CmpInst::ICMP_SGT: return op(Op::slt, b, a);
    default: return op(Op::sle, b, a);
  }
}

ValueId IntegerBuilder::convert(ValueId value, unsigned from_bits, bool is_signed) {
  if (from_bits == bits_) return value;
  if (from_bits == 1) return select(value, constant(is_signed ? ~0ULL : 1), constant(0));
  const bool extends_sign = is_signed && from_bits < bits_;
  if (extends_sign) value = IntegerBuilder(wave_, from_bits).sign_extended(value);
  if (from_bits > 32 && bits_ <= 32) value = wave_.emit(Op::low, Type::i32, {value});
  if (from_bits <= 32 && bits_ > 32)
    value = wave_.emit(extends_sign ? Op::sext : Op::zext, Type::i64, {value});
  if (bits_ == 1) {
    const ValueId lowest = wave_.emit(Op::bit_and, Type::i32, {value, wave_.i32(1)});
    return wave_.emit(Op::ne, Type::i32, {lowest, wave_.i32(0)});
  }
  return extends_sign || from_bits > bits_ ? truncated(value) : value;
}

// llvm.fshl and llvm.fshr. Wave code, like the hardware, has only the right shift.
ValueId IntegerBuilder::funnel(bool is_left, ValueId high, ValueId low, ValueId count) {
  const auto fixed = wave_.constant_of(count);
  if (spare_bits() == 0) {
    const auto right = [&](ValueId a, ValueId b, ValueId by) {
      return wave_.emit(Op::funnel_right, type(), {a, b, by});
    };
    if (!is_left) return right(high, low, count);
    if (fixed && *fixed % bits_ == 0) return high;
    if (fixed || high == low) return right(high, low, op(Op::sub, raw(bits_), count));
    return right(op(Op::lshr, high, raw(1)), right(high, low, raw(1)),
                 op(Op::bit_xor, count, raw(~0ULL)));
  }
  count = llvm::has_single_bit(bits_) ? op(Op::bit_and, count, raw(bits_ - 1))
                                      : op(Op::urem, count, raw(bits_));
  const ValueId rest = op(Op::sub, raw(bits_), count);
  return truncated(op(Op::bit_or, op(Op::shl, high, is_left ? count : rest),
                      op(Op::lshr, low, is_left ? rest : count)));
}

ValueId IntegerBuilder::overflows(unsigned opcode, bool is_signed, ValueId a, ValueId b) {
  const ValueId result = binary(opcode, a, b);
  if (opcode == Instruction::Mul) {
    const ValueId x = is_signed ? sign_extended(a) : a;
    const ValueId y = is_signed ? sign_extended(b) : b;
    const ValueId whole = op(Op::mul, x, y);
    const ValueId top = op(is_signed ? Op::mulhi_s : Op::mulhi_u, x, y);
    const ValueId expected =
        is_signed ? op(Op::ashr, whole, raw(bits_ + spare_bits() - 1)) : raw(0);
    return wave_.emit(
        Op::bit_or, Type::b1,
        {op(Op::ne, top, expected), op(Op::ne, whole, is_signed ? sign_extended(result) : result)});
  }
  if (!is_signed) return opcode == Instruction::Add ? op(Op::ult, result, a) : op(Op::ult, a, b);
  const ValueId shrank = compare(CmpInst::ICMP_SLT, result, a);
  const ValueId should =
      compare(opcode == Instruction::Add ? CmpInst::ICMP_SLT : CmpInst::ICMP_SGT, b, constant(0));
  return wave_.emit(Op::bit_xor, Type::b1, {shrank, should});
}

ValueId IntegerBuilder::saturating(unsigned opcode, bool is_signed, ValueId a, ValueId b) {
  const std::uint64_t lowest = std::uint64_t{1} << (bits_ - 1);
  const ValueId limit = is_signed ? select(compare(CmpInst::ICMP_SLT, a, constant(0)),
                                           constant(lowest), constant(lowest - 1))
                                  : constant(opcode == Instruction::Add ? ~0ULL : 0);
  return select(overflows(opcode, is_signed, a, b), limit, binary(opcode, a, b));
}

ValueId IntegerBuilder::swap_bytes(ValueId value) {
  if (bits_ == 32) {
    const auto rotated = [&](std::uint32_t mask, unsigned by) {
      const ValueId part = op(Op::bit_and, value, raw(mask));
      return funnel(false, part, part, raw(by));
    };
    return op(Op::bit_or, rotated(0x00ff00ff, 8), rotated(0xff00ff00, 24));
  }
  ValueId swapped = raw(0);
  for (unsigned bit = 0; bit < bits_; bit += 8) {
    const ValueId byte = op(Op::bit_and, op(Op::lshr, value, raw(bit)), raw(0xff));
    swapped = op(Op::bit_or, swapped, op(Op::shl, byte, raw(bits_ - 8 - bit)));
  }
  return swapped;
}

ValueId IntegerBuilder::intrinsic(Intrinsic::ID id, llvm::ArrayRef<ValueId> operands) {
  const ValueId a = operands[0];
  const ValueId b = operands.size() > 1 ? operands[1] : kNone;
  const auto unary = [&](Op op, ValueId value) { return wave_.emit(op, type(), {value}); };
  const auto high_of_24 = [&](bool is_signed) {
    IntegerBuilder field(wave_, 24);
    const auto read = [&](ValueId value) {
      return is_signed ? field.sign_extended(value) : field.truncated(value);
    };
    return op(is_signed ? Op::mulhi_s : Op::mulhi_u, read(a), read(b));
  };
  switch (id) {
    case Intrinsic::umin: return op(bits_ == 1 ? Op::bit_and : Op::umin, a, b);
    case Intrinsic::umax: return op(bits_ == 1 ? Op::bit_or : Op::umax, a, b);
    case Intrinsic::smin: return truncated(op(Op::smin, sign_extended(a), sign_extended(b)));
    case Intrinsic::smax: return truncated(op(Op::smax, sign_extended(a), sign_extended(b)));
    case Intrinsic::abs:
      return op(Op::smax, sign_extended(a), op(Op::sub, raw(0), sign_extended(a)));
    case Intrinsic::ctpop: return unary(Op::popcount, a);
    case Intrinsic::ctlz: return op(Op::sub, unary(Op::clz, a), raw(spare_bits()));
    case Intrinsic::cttz:
      return unary(Op::ctz, op(Op::bit_or, a, raw(~llvm::maskTrailingOnes<std::uint64_t>(bits_))));
    case Intrinsic::bitreverse: return op(Op::lshr, unary(Op::bit_reverse, a), raw(spare_bits()));
    case Intrinsic::bswap: return swap_bytes(a);
    case Intrinsic::fshl: return funnel(true, a, b, operands[2]);
    case Intrinsic::fshr: return funnel(false, a, b, operands[2]);
    case Intrinsic::uadd_sat: return saturating(Instruction::Add, false, a, b);
    case Intrinsic::sadd_sat: return saturating(Instruction::Add, true, a, b);
    case Intrinsic::usub_sat: return op(Op::sub, op(Op::umax, a, b), b);
    case Intrinsic::ssub_sat: return saturating(Instruction::Sub, true, a, b);
    case Intrinsic::ptrmask: return op(Op::bit_and, a, b);
    case Intrinsic::amdgcn_mulhi_u24: return high_of_24(false);
    case Intrinsic::amdgcn_mulhi_i24: return high_of_24(true);
    case Intrinsic::amdgcn_ubfe:
    case Intrinsic::amdgcn_sbfe: {
      const Op down = id == Intrinsic::amdgcn_ubfe ? Op::lshr : Op::ashr;
      const ValueId width = op(Op::bit_and, operands[2], raw(bits_ - 1));
      const ValueId spare = op(Op::sub, raw(bits_), width);
      return select(op(Op::eq, width, raw(0)), raw(0),
                    op(down, op(Op::shl, op(down, a, b), spare), spare));
    }
    default: return kNone;
  }
}

}  // namespace clscope::frontend
