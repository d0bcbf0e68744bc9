// FloatBuilder: operations on halves, floats and doubles.
#include <llvm/ADT/FloatingPointMode.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include <bit>
#include <cmath>
#include <numbers>

#include "frontend/wave/arithmetic.h"

namespace clscope::frontend {

using llvm::CmpInst;
using llvm::Instruction;
namespace Intrinsic = llvm::Intrinsic;

ValueId FloatBuilder::number(double value) {
  if (bits_ == 64) return wave_.i64(std::bit_cast<std::uint64_t>(value));
  return wave_.i32(std::bit_cast<std::uint32_t>(static_cast<float>(value)));
}

ValueId FloatBuilder::widened(ValueId value) {
  return bits_ == 16 ? op(Op::half_to_float, {value}) : value;
}

ValueId FloatBuilder::rounded(ValueId value) {
  return bits_ == 16 ? wave_.emit(Op::float_to_half, Type::i32, {value}) : value;
}

ValueId FloatBuilder::negate(ValueId value) {
  if (bits_ == 16) return wave_.emit(Op::bit_xor, Type::i32, {value, wave_.i32(sign_bit())});
  return op(Op::fneg, {value});
}

ValueId FloatBuilder::copy_sign(ValueId magnitude, ValueId sign) {
  IntegerBuilder bits(wave_, bits_);
  return bits.binary(Instruction::Or,
                     bits.binary(Instruction::And, magnitude, bits.constant(sign_bit() - 1)),
                     bits.binary(Instruction::And, sign, bits.constant(sign_bit())));
}

ValueId FloatBuilder::binary(unsigned opcode, ValueId a, ValueId b, bool approximate) {
  a = widened(a);
  b = widened(b);
  switch (opcode) {
    case Instruction::FAdd: return rounded(op(Op::fadd, {a, b}));
    case Instruction::FSub: return rounded(op(Op::fsub, {a, b}));
    case Instruction::FMul: return rounded(op(Op::fmul, {a, b}));
    case Instruction::FDiv: return rounded(op(Op::fdiv, {a, b}, approximate ? 1 : 0));
    default:
      return rounded(op(Op::fma, {op(Op::fneg, {op(Op::ftrunc, {op(Op::fdiv, {a, b})})}), b, a}));
  }
}

ValueId FloatBuilder::compare(CmpInst::Predicate predicate, ValueId a, ValueId b) {
  a = widened(a);
  b = widened(b);
  const auto both = [&](ValueId x, ValueId y) { return wave_.emit(Op::bit_and, Type::b1, {x, y}); };
  const auto either = [&](ValueId x, ValueId y) {
    return wave_.emit(Op::bit_or, Type::b1, {x, y});
  };
  // LLVM tests one value for NaN by an ordered or unordered comparison with zero.
  const ValueId other = wave_.constant_of(b) == 0U ? a : b;
  switch (predicate) {
    case CmpInst::FCMP_OEQ: return op(Op::feq, {a, b});
    case CmpInst::FCMP_UNE: return op(Op::fne, {a, b});
    case CmpInst::FCMP_OLT: return op(Op::flt, {a, b});
    case CmpInst::FCMP_OLE: return op(Op::fle, {a, b});
    case CmpInst::FCMP_OGT: return op(Op::flt, {b, a});
    case CmpInst::FCMP_OGE: return op(Op::fle, {b, a});
    case CmpInst::FCMP_UGE: return op(Op::fnlt, {a, b});
    case CmpInst::FCMP_UGT: return op(Op::fnle, {a, b});
    case CmpInst::FCMP_ULE: return op(Op::fnlt, {b, a});
    case CmpInst::FCMP_ULT: return op(Op::fnle, {b, a});
    case CmpInst::FCMP_ONE: return either(op(Op::flt, {a, b}), op(Op::flt, {b, a}));
    case CmpInst::FCMP_UEQ: return both(op(Op::fnlt, {a, b}), op(Op::fnlt, {b, a}));
    case CmpInst::FCMP_ORD: return both(op(Op::feq, {a, a}), op(Op::feq, {other, other}));
    case CmpInst::FCMP_UNO: return either(op(Op::fne, {a, a}), op(Op::fne, {other, other}));
    default: return wave_.boolean(predicate == CmpInst::FCMP_TRUE);
  }
}

ValueId FloatBuilder::from_float(ValueId value, unsigned from_bits) {
  if (bits_ == 16) return rounded(value);
  value = FloatBuilder(wave_, from_bits).widened(value);
  return (from_bits == 64) == (bits_ == 64) ? value : op(Op::float_resize, {value});
}

ValueId FloatBuilder::from_integer(ValueId value, unsigned from_bits, bool is_signed) {
  value = IntegerBuilder(wave_, from_bits > 32 ? 64 : 32).convert(value, from_bits, is_signed);
  return rounded(
      op(is_signed || from_bits < 32 ? Op::signed_to_float : Op::unsigned_to_float, {value}));
}

ValueId FloatBuilder::to_integer(ValueId value, unsigned to_bits, bool is_signed) {
  const unsigned whole = to_bits > 32 ? 64 : 32;
  const Op conversion = is_signed ? Op::float_to_signed : Op::float_to_unsigned;
  value = wave_.emit(conversion, IntegerBuilder(wave_, whole).type(), {widened(value)});
  return IntegerBuilder(wave_, to_bits).convert(value, whole, false);
}

ValueId FloatBuilder::is_of_class(ValueId value, unsigned classes) {
  const unsigned mantissa_bits = bits_ == 64 ? 52 : (bits_ == 32 ? 23 : 10);
  const std::uint64_t normal = std::uint64_t{1} << mantissa_bits;
  const std::uint64_t infinity = sign_bit() - normal;
  const std::uint64_t quiet = infinity + normal / 2;
  IntegerBuilder bits(wave_, bits_);
  const ValueId magnitude = bits.binary(Instruction::And, value, bits.constant(sign_bit() - 1));

  // Each class is a range of magnitudes, and neighbouring ranges are tested as one.
  const std::array<std::uint64_t, 7> starts = {0,     1,         normal, infinity, infinity + 1,
                                               quiet, sign_bit()};
  const std::array<unsigned, 6> kinds = {llvm::fcZero, llvm::fcSubnormal, llvm::fcNormal,
                                         llvm::fcInf,  llvm::fcSNan,      llvm::fcQNan};
  const auto with_sign = [&](unsigned wanted) {
    ValueId result = wave_.boolean(false);
    for (std::size_t first = 0; first < kinds.size(); ++first) {
      std::size_t end = first;
      while (end < kinds.size() && (wanted & kinds.at(end)) != 0) ++end;
      if (end == first) continue;
      const ValueId above =
          bits.binary(Instruction::Sub, magnitude, bits.constant(starts.at(first)));
      const ValueId inside =
          bits.compare(CmpInst::ICMP_ULT, above, bits.constant(starts.at(end) - starts.at(first)));
      result = wave_.emit(Op::bit_or, Type::b1, {result, inside});
      first = end;
    }
    return result;
  };
  return wave_.emit(
      Op::select, Type::b1,
      {bits.compare(CmpInst::ICMP_EQ, value, magnitude), with_sign(classes & ~llvm::fcNegative),
       with_sign(classes & ~llvm::fcPositive)});
}

ValueId FloatBuilder::power(ValueId value, std::int32_t exponent) {
  ValueId result = number(1);
  value = widened(value);
  for (std::int32_t left = exponent; left != 0; left /= 2) {
    if (left % 2 != 0) result = op(Op::fmul, {result, value});
    value = op(Op::fmul, {value, value});
  }
  return rounded(exponent < 0 ? op(Op::fdiv, {number(1), result}) : result);
}

// base^x is 2^(x * log2(base)). The constant is split into two floats, and the product into an
// integer and a fraction, so that a large x loses no precision.
ValueId FloatBuilder::exponential(ValueId x, double log2_of_base, bool approximate) {
  const ValueId head = number(log2_of_base);
  if (approximate) return op(Op::exp2, {op(Op::fmul, {x, head})});
  const ValueId limit = number(200 / log2_of_base);
  const ValueId floor = number(-200 / log2_of_base);
  x = op(Op::select,
         {op(Op::flt, {limit, x}), limit, op(Op::select, {op(Op::flt, {x, floor}), floor, x})});
  const ValueId whole = op(Op::rint, {op(Op::fmul, {x, head})});
  const ValueId tail = number(log2_of_base - static_cast<float>(log2_of_base));
  const ValueId fraction = op(Op::fma, {x, tail, op(Op::fma, {x, head, op(Op::fneg, {whole})})});
  return op(Op::ldexp,
            {op(Op::exp2, {fraction}), wave_.emit(Op::float_to_signed, Type::i32, {whole})});
}

ValueId FloatBuilder::logarithm(ValueId x, double scale, bool approximate) {
  const ValueId bits = op(Op::log2, {x});
  if (approximate) return op(Op::fmul, {bits, number(scale)});
  // The scale is split into two floats. The larger is rounded down so that the smaller is positive:
  // with opposite signs, an infinite logarithm would give NaN.
  auto head = static_cast<float>(scale);
  if (head > scale) head = std::nextafter(head, 0.0F);
  return op(Op::fma, {bits, number(head), op(Op::fmul, {bits, number(scale - head)})});
}

ValueId FloatBuilder::intrinsic(Intrinsic::ID id, llvm::ArrayRef<ValueId> operands,
                                bool approximate) {
  if (id == Intrinsic::copysign) return copy_sign(operands[0], operands[1]);
  if (id == Intrinsic::canonicalize) return operands[0];
  if (bits_ == 16 && (id == Intrinsic::fma || id == Intrinsic::fmuladd)) {
    // In floats the sum would be rounded twice, so a fused multiply-add of halves is done in
    // doubles.
    FloatBuilder doubles(wave_, 64);
    return rounded(doubles.op(
        Op::fma, {doubles.from_float(operands[0], 16), doubles.from_float(operands[1], 16),
                  doubles.from_float(operands[2], 16)}));
  }
  Parts wide(operands);
  for (ValueId& operand :
       llvm::MutableArrayRef(wide).take_front(id == Intrinsic::ldexp ? 1 : wide.size())) {
    operand = widened(operand);
  }
  const ValueId result =
      FloatBuilder(wave_, std::max(bits_, 32U)).on_widened(id, wide, approximate);
  return result == kNone ? kNone : rounded(result);
}

ValueId FloatBuilder::on_widened(Intrinsic::ID id, llvm::ArrayRef<ValueId> operands,
                                 bool approximate) {
  const ValueId a = operands[0];
  const ValueId b = operands.size() > 1 ? operands[1] : kNone;
  const ValueId c = operands.size() > 2 ? operands[2] : kNone;
  switch (id) {
    case Intrinsic::fabs: return op(Op::fabs, {a});
    case Intrinsic::fma: return op(Op::fma, {a, b, c});
    case Intrinsic::fmuladd:
    case Intrinsic::amdgcn_fmad_ftz: return op(Op::fmad, {a, b, c});
    case Intrinsic::sqrt: return op(Op::sqrt, {a}, approximate ? 1 : 0);
    case Intrinsic::amdgcn_sqrt: return op(Op::sqrt, {a}, 1);
    case Intrinsic::amdgcn_rcp: return op(Op::rcp, {a});
    case Intrinsic::amdgcn_rsq: return op(Op::rsqrt, {a});
    case Intrinsic::amdgcn_fdiv_fast: return op(Op::fdiv, {a, b}, 1);
    case Intrinsic::floor: return op(Op::floor, {a});
    case Intrinsic::ceil: return op(Op::ceil, {a});
    case Intrinsic::trunc: return op(Op::ftrunc, {a});
    case Intrinsic::rint:
    case Intrinsic::nearbyint:
    case Intrinsic::roundeven: return op(Op::rint, {a});
    case Intrinsic::round: {
      const double under_half = bits_ == 64 ? std::nextafter(0.5, 0.0) : std::nextafter(0.5F, 0.0F);
      return op(Op::ftrunc, {op(Op::fadd, {a, copy_sign(number(under_half), a)})});
    }
    case Intrinsic::minnum:
    case Intrinsic::minimumnum: return op(Op::fmin, {a, b});
    case Intrinsic::maxnum:
    case Intrinsic::maximumnum: return op(Op::fmax, {a, b});
    case Intrinsic::minimum:
    case Intrinsic::maximum:
      return op(Op::select, {compare(CmpInst::FCMP_UNO, a, b), op(Op::fadd, {a, b}),
                             op(id == Intrinsic::minimum ? Op::fmin : Op::fmax, {a, b})});
    case Intrinsic::amdgcn_fmed3:
      return op(Op::fmax, {op(Op::fmin, {a, b}), op(Op::fmin, {op(Op::fmax, {a, b}), c})});
    case Intrinsic::amdgcn_fract: {
      const ValueId under_one =
          number(bits_ == 64 ? std::nextafter(1.0, 0.0) : std::nextafter(1.0F, 0.0F));
      const ValueId fraction = op(Op::fsub, {a, op(Op::floor, {a})});
      return op(Op::select, {op(Op::flt, {under_one, fraction}), under_one, fraction});
    }
    case Intrinsic::ldexp: return op(Op::ldexp, {a, b});
    case Intrinsic::amdgcn_frexp_mant: return op(Op::frexp_mantissa, {a});
    default: break;
  }
  if (bits_ == 64) return kNone;
  switch (id) {
    case Intrinsic::sin: return op(Op::sin, {a});
    case Intrinsic::cos: return op(Op::cos, {a});
    case Intrinsic::amdgcn_sin:  // These two take their angle in turns.
    case Intrinsic::amdgcn_cos: {
      const ValueId turns = op(Op::fsub, {a, op(Op::rint, {a})});
      return op(id == Intrinsic::amdgcn_sin ? Op::sin : Op::cos,
                {op(Op::fmul, {turns, number(2 * std::numbers::pi)})});
    }
    case Intrinsic::exp2:
    case Intrinsic::amdgcn_exp2: return op(Op::exp2, {a});
    case Intrinsic::log2:
    case Intrinsic::amdgcn_log: return op(Op::log2, {a});
    case Intrinsic::exp: return exponential(a, std::numbers::log2e, approximate);
    case Intrinsic::exp10:
      return exponential(a, std::numbers::ln10 / std::numbers::ln2, approximate);
    case Intrinsic::log: return logarithm(a, std::numbers::ln2, approximate);
    case Intrinsic::log10: return logarithm(a, std::numbers::ln2 / std::numbers::ln10, approximate);
    case Intrinsic::pow: return op(Op::exp2, {op(Op::fmul, {b, op(Op::log2, {a})})});
    default: return kNone;
  }
}

}  // namespace clscope::frontend
