// WaveBuilder's rules. Most of them keep 32-bit values out of 64-bit arithmetic, which OpenCL's
// size_t invites and which costs twice as much on the host and on the card.
#include <bit>

#include "program/wave_builder.h"

namespace clscope::program {
namespace {

std::uint64_t all_ones(Type type) {
  if (type == Type::b1) return 1;
  return width_of(type) == Width::b32 ? 0xffffffff : ~std::uint64_t{0};
}

std::int64_t as_signed(std::uint64_t bits, Type type) {
  return type == Type::i32 ? static_cast<std::int32_t>(bits) : static_cast<std::int64_t>(bits);
}

}  // namespace

ValueId WaveBuilder::simplify(const Definition& wanted, Type type) {
  const auto [a, b, c] = wanted.operands;
  if (const ValueId folded = fold(wanted, type); folded != kNone) return folded;
  if (wanted.op == Op::select) {
    if (const auto condition = constant_of(a)) return *condition != 0 ? b : c;
    return b == c ? b : kNone;
  }
  if (wanted.op == Op::funnel_right && constant_of(c) == 0U) return b;
  if (wanted.op == Op::low || wanted.op == Op::high || wanted.op == Op::pack) {
    return simplify_half(wanted);
  }
  if (is_comparison(wanted.op) && !is_float(wanted.op)) {
    return type == Type::i64 ? simplify_comparison(wanted) : kNone;
  }
  if (const ValueId simpler = simplify_arithmetic(wanted, type); simpler != kNone) return simpler;
  return type == Type::i64 ? simplify_wide(wanted) : kNone;
}

ValueId WaveBuilder::fold(const Definition& wanted, Type type) {
  const auto first = constant_of(wanted.operands[0]);
  if (!first) return kNone;
  const std::uint64_t a = *first;
  switch (wanted.op) {
    case Op::zext: return i64(a);
    case Op::sext: return i64(as_signed(a, Type::i32));
    case Op::low: return i32(a);
    case Op::high: return i32(a >> 32);
    case Op::sign_extend_low: {
      const unsigned spare = 64 - wanted.immediate;
      return i32(static_cast<std::int64_t>(a << spare) >> spare);
    }
    default: break;
  }
  const auto second = constant_of(wanted.operands[1]);
  if (!second) return kNone;
  const std::uint64_t b = *second;
  const unsigned count = b & (type == Type::i32 ? 31 : 63);
  const Width width = width_of(type);
  switch (wanted.op) {
    case Op::add: return constant(width, a + b);
    case Op::sub: return constant(width, a - b);
    case Op::mul: return constant(width, a * b);
    case Op::bit_and: return constant(width, a & b);
    case Op::bit_or: return constant(width, a | b);
    case Op::bit_xor: return constant(width, a ^ b);
    case Op::shl: return constant(width, a << count);
    case Op::lshr: return constant(width, a >> count);
    case Op::ashr: return constant(width, as_signed(a, type) >> count);
    case Op::pack: return i64(a | b << 32);
    case Op::eq: return boolean(a == b);
    case Op::ne: return boolean(a != b);
    case Op::ult: return boolean(a < b);
    case Op::ule: return boolean(a <= b);
    default: return kNone;
  }
}

ValueId WaveBuilder::simplify_arithmetic(const Definition& wanted, Type type) {
  const ValueId a = wanted.operands[0];
  const ValueId b = wanted.operands[1];
  const bool is_shift = wanted.op == Op::shl || wanted.op == Op::lshr || wanted.op == Op::ashr;
  if (is_shift && constant_of(a) == 0U) return a;
  const auto right = constant_of(b);
  if (!right) return kNone;
  const Width width = width_of(type);
  const Definition left = definition(a);
  const auto inner = left.op == wanted.op ? constant_of(left.operands[1]) : std::nullopt;
  switch (wanted.op) {
    case Op::add:
      if (*right == 0) return a;
      return inner ? emit(Op::add, type, {left.operands[0], constant(width, *inner + *right)})
                   : kNone;
    case Op::mul:
      if (*right == 0) return b;
      if (!std::has_single_bit(*right)) return kNone;
      return emit(Op::shl, type, {a, constant(width, std::countr_zero(*right))});
    case Op::bit_and:
      if (*right == 0) return b;
      if (*right == all_ones(type)) return a;
      return inner ? emit(Op::bit_and, type, {left.operands[0], constant(width, *inner & *right)})
                   : kNone;
    case Op::bit_xor:
      if (inner == right) return left.operands[0];
      [[fallthrough]];
    case Op::sub:
    case Op::bit_or:
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return *right == 0 ? a : kNone;
    default: return kNone;
  }
}

ValueId WaveBuilder::simplify_wide(const Definition& wanted) {
  const ValueId a = wanted.operands[0];
  const auto right = constant_of(wanted.operands[1]);
  const Definition left = definition(a);
  const auto low = [&](ValueId value) { return emit(Op::low, Type::i32, {value}); };
  const auto zext = [&](ValueId value) { return emit(Op::zext, Type::i64, {value}); };

  if (wanted.op == Op::bit_or && left.op == Op::shl && constant_of(left.operands[1]) == 32U) {
    const ValueId bottom = narrowed(wanted.operands[1], Op::zext);
    if (bottom != kNone) return emit(Op::pack, Type::i64, {bottom, low(left.operands[0])});
  }
  if (!right) return kNone;
  if (wanted.op == Op::bit_and && *right <= 0xffffffff) {
    return zext(emit(Op::bit_and, Type::i32, {low(a), i32(*right)}));
  }
  if (wanted.op == Op::lshr && *right >= 32 && *right < 64) {
    return zext(emit(Op::lshr, Type::i32, {emit(Op::high, Type::i32, {a}), i32(*right - 32)}));
  }
  if (wanted.op == Op::lshr && left.op == Op::zext && *right < 32) {
    return zext(emit(Op::lshr, Type::i32, {left.operands[0], i32(*right)}));
  }
  // LLVM writes (long)(int)x * 2^k as (x << 32) >> (32 - k), with any constant added in between.
  if (wanted.op == Op::ashr && *right <= 32 && constant_of(low(a)) == 0U) {
    const ValueId extended = emit(Op::sext, Type::i64, {emit(Op::high, Type::i32, {a})});
    return emit(Op::shl, Type::i64, {extended, i64(32 - *right)});
  }
  return kNone;
}

ValueId WaveBuilder::narrowed(ValueId value, Op extension) {
  if (const auto bits = constant_of(value)) {
    const std::uint64_t kept =
        extension == Op::zext ? *bits & 0xffffffff : as_signed(*bits, Type::i32);
    return kept == *bits ? i32(*bits) : kNone;
  }
  const Definition made = definition(value);
  return made.op == extension ? made.operands[0] : kNone;
}

ValueId WaveBuilder::simplify_comparison(const Definition& wanted) {
  for (const Op extension : {Op::zext, Op::sext}) {
    const ValueId a = narrowed(wanted.operands[0], extension);
    const ValueId b = narrowed(wanted.operands[1], extension);
    if (a == kNone || b == kNone) continue;
    Op op = wanted.op;
    if (extension == Op::zext && op == Op::slt) op = Op::ult;
    if (extension == Op::zext && op == Op::sle) op = Op::ule;
    return emit(op, Type::i32, {a, b});
  }
  return kNone;
}

ValueId WaveBuilder::simplify_half(const Definition& wanted) {
  const Definition source = definition(wanted.operands[0]);
  const ValueId a = source.operands[0];
  const ValueId b = source.operands[1];
  if (wanted.op == Op::pack) {
    const Definition top = definition(wanted.operands[1]);
    if (constant_of(wanted.operands[1]) == 0U)
      return emit(Op::zext, Type::i64, {wanted.operands[0]});
    if (source.op == Op::low && top.op == Op::high && a == top.operands[0]) return a;
    const bool adjacent = source.op == Op::argument && top.op == Op::argument &&
                          top.immediate == source.immediate + 4;
    return adjacent ? emit(Op::argument, Type::i64, {}, source.immediate) : kNone;
  }

  const bool is_low = wanted.op == Op::low;
  const auto low = [&](ValueId value) { return emit(Op::low, Type::i32, {value}); };
  const auto high = [&](ValueId value) { return emit(Op::high, Type::i32, {value}); };
  // Taking the half of an operation only pays when taking its operand's half is free.
  const auto is_cheap = [&](ValueId value) {
    for (int depth = 0; depth < 4; ++depth) {
      const Definition made = definition(value);
      if (made.op == Op::zext || made.op == Op::sext) return true;
      if (made.op != Op::add && made.op != Op::shl && made.op != Op::mul) return false;
      const Op other = definition(made.operands[1]).op;
      if (other == Op::zext || other == Op::sext) return true;
      value = made.operands[0];
    }
    return false;
  };
  const auto count = constant_of(b);
  switch (source.op) {
    case Op::pack: return is_low ? a : b;
    case Op::zext: return is_low ? a : i32(0);
    case Op::sext: return is_low ? a : kNone;
    case Op::argument:
      return emit(Op::argument, Type::i32, {}, source.immediate + (is_low ? 0 : 4));
    case Op::shl:
      if (!count || *count >= 64) return kNone;
      if (*count >= 32)
        return is_low ? i32(0) : emit(Op::shl, Type::i32, {low(a), i32(*count - 32)});
      return is_low && is_cheap(a) ? emit(Op::shl, Type::i32, {low(a), i32(*count)}) : kNone;
    case Op::add: {
      const Definition shifted = definition(a);
      if (count && (*count & 0xffffffff) == 0 && shifted.op == Op::shl) {
        return is_low ? low(a) : emit(Op::add, Type::i32, {high(a), high(b)});
      }
      break;
    }
    case Op::mul:
      for (const Op extension : {Op::zext, Op::sext}) {
        const ValueId x = narrowed(a, extension);
        const ValueId y = narrowed(b, extension);
        if (is_low || x == kNone || y == kNone) continue;
        return emit(extension == Op::zext ? Op::mulhi_u : Op::mulhi_s, Type::i32, {x, y});
      }
      break;
    case Op::sub:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: break;
    default: return kNone;
  }
  return is_low && (is_cheap(a) || is_cheap(b)) ? emit(source.op, Type::i32, {low(a), low(b)})
                                                : kNone;
}

}  // namespace clscope::program
