// The handlers of the instructions that work lane by lane.
#include <utility>

#include "sim/exec/interpreter/simd/maths.h"

namespace clscope::sim::CLSCOPE_ISA {
namespace {

using program::Op;
using program::Type;
using program::Width;

template <unsigned Varying, unsigned Index>
constexpr bool kIsArray = (Varying >> Index & 1) != 0;

// Rule computes R from operands of the types In. An R of bool is a comparison.
template <auto Rule, class R, class... In>
struct Elementwise {
  template <unsigned Varying, std::size_t... Index>
  CLSCOPE_INLINE static void compute(const Step* step, std::byte* registers,
                                     std::index_sequence<Index...> /*operands*/) {
    const Slot slots[] = {step->a, step->b, step->c};
    std::byte* result = registers + step->result;
    [&](const auto... operands) __attribute__((always_inline)) {
      if constexpr (Varying == 0) {
        const auto value = Rule(operands.template at<1>(0)...)[0];
        write(result, static_cast<std::conditional_t<std::is_same_v<R, bool>, i64, R>>(value));
      } else if constexpr (std::is_same_v<R, bool>) {
        Mask mask = 0;
#pragma unroll
        for (unsigned lane = 0; lane < kLanes; lane += kChunk)
          mask |= to_mask(Rule(operands.at(lane)...)) << lane;
        write(result, mask);
      } else {
        for (unsigned lane = 0; lane < kLanes; lane += kChunk) {
          write<Vector<R, kChunk>>(result + lane * sizeof(R), Rule(operands.at(lane)...));
        }
      }
    }(Operand<In, kIsArray<Varying, Index>>(registers + slots[Index])...);
  }

  template <unsigned Varying>
  static void run(const Step* step, std::byte* registers, Wave* wave, Mask active) {
    compute<Varying>(step, registers, std::index_sequence_for<In...>());
    CLSCOPE_NEXT;
  }

  template <unsigned... Varying>
  static Handler among(unsigned varying, std::integer_sequence<unsigned, Varying...> /*forms*/) {
    constexpr Handler kForms[] = {run<Varying>...};
    return kForms[varying];
  }
};

template <auto Rule, class R, class... In>
Handler pick(unsigned varying) {
  return Elementwise<Rule, R, In...>::among(
      varying, std::make_integer_sequence<unsigned, 1U << sizeof...(In)>());
}

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters bring their own.
#define RULE(parameters, expression) \
  ([] parameters __attribute__((always_inline)) { return expression; })
// NOLINTEND(bugprone-macro-parentheses)
#define FROM(R, T, expression) pick<RULE((auto a), expression), R, T>(varying)
#define UNARY(T, expression) FROM(T, T, expression)
#define BINARY(T, expression) pick<RULE((auto a, auto b), expression), T, T, T>(varying)
#define TERNARY(T, expression) pick<RULE((auto a, auto b, auto c), expression), T, T, T, T>(varying)
#define COMPARE(T, expression) pick<RULE((auto a, auto b), expression), bool, T, T>(varying)

template <class U>
Handler on_integers(Op op, unsigned varying) {
  using S = std::make_signed_t<U>;
  constexpr U kTop = 8 * sizeof(U) - 1;
  switch (op) {
    case Op::add: return BINARY(U, a + b);
    case Op::sub: return BINARY(U, a - b);
    case Op::mul: return BINARY(U, a * b);
    case Op::mulhi_u: return BINARY(U, multiply_high(a, b));
    case Op::mulhi_s: return BINARY(S, multiply_high(a, b));
    case Op::udiv: return BINARY(U, divide(a, b));
    case Op::sdiv: return BINARY(S, divide(a, b));
    case Op::urem: return BINARY(U, remainder_of(a, b));
    case Op::srem: return BINARY(S, remainder_of(a, b));
    case Op::bit_and: return BINARY(U, a & b);
    case Op::bit_or: return BINARY(U, a | b);
    case Op::bit_xor: return BINARY(U, a ^ b);
    case Op::shl: return BINARY(U, a << (b & kTop));
    case Op::lshr: return BINARY(U, a >> (b & kTop));
    case Op::ashr: return BINARY(S, a >> (b & S(kTop)));
    case Op::funnel_right: return TERNARY(U, __builtin_elementwise_fshr(a, b, c));
    case Op::smin: return BINARY(S, least(a, b));
    case Op::smax: return BINARY(S, greatest(a, b));
    case Op::umin: return BINARY(U, least(a, b));
    case Op::umax: return BINARY(U, greatest(a, b));
    case Op::popcount: return UNARY(U, __builtin_elementwise_popcount(a));
    case Op::clz: return UNARY(U, __builtin_elementwise_clzg(a, splat<decltype(a)>(kTop + 1)));
    case Op::ctz: return UNARY(U, __builtin_elementwise_ctzg(a, splat<decltype(a)>(kTop + 1)));
    case Op::bit_reverse: return UNARY(U, __builtin_elementwise_bitreverse(a));
    case Op::eq: return COMPARE(U, a == b);
    case Op::ne: return COMPARE(U, a != b);
    case Op::ult: return COMPARE(U, a < b);
    case Op::ule: return COMPARE(U, a <= b);
    case Op::slt: return COMPARE(S, a < b);
    case Op::sle: return COMPARE(S, a <= b);
    default: return nullptr;
  }
}

template <class F>
Handler on_floats(Op op, unsigned varying) {
  switch (op) {
    case Op::feq: return COMPARE(F, a == b);
    case Op::fne: return COMPARE(F, a != b);
    case Op::flt: return COMPARE(F, a < b);
    case Op::fle: return COMPARE(F, a <= b);
    case Op::fnlt: return COMPARE(F, ~(a < b));
    case Op::fnle: return COMPARE(F, ~(a <= b));
    case Op::fadd: return BINARY(F, a + b);
    case Op::fsub: return BINARY(F, a - b);
    case Op::fmul: return BINARY(F, a * b);
    case Op::fdiv: return BINARY(F, a / b);
    case Op::fma:
    case Op::fmad: return TERNARY(F, fused(a, b, c));
    case Op::fneg: return UNARY(F, -a);
    case Op::fabs: return UNARY(F, __builtin_elementwise_abs(a));
    case Op::fmin: return BINARY(F, minimum(a, b));
    case Op::fmax: return BINARY(F, maximum(a, b));
    case Op::sqrt: return UNARY(F, __builtin_elementwise_sqrt(a));
    case Op::rcp: return UNARY(F, 1 / a);
    case Op::rsqrt: return UNARY(F, 1 / __builtin_elementwise_sqrt(a));
    case Op::floor: return UNARY(F, __builtin_elementwise_floor(a));
    case Op::ceil: return UNARY(F, __builtin_elementwise_ceil(a));
    case Op::ftrunc: return UNARY(F, __builtin_elementwise_trunc(a));
    case Op::rint: return UNARY(F, __builtin_elementwise_roundeven(a));
    case Op::ldexp: return pick<RULE((auto a, auto b), load_exponent(a, b)), F, F, i32>(varying);
    case Op::frexp_mantissa: return UNARY(F, Split(a).mantissa);
    case Op::frexp_exponent: return FROM(i32, F, Split(a).exponent);
    default: return nullptr;
  }
}

// F is the float, and U the integer, at either end.
template <class F, class U>
Handler conversion(Op op, unsigned varying) {
  using S = std::make_signed_t<U>;
  switch (op) {
    case Op::signed_to_float: return FROM(F, S, convert<F>(a));
    case Op::unsigned_to_float: return FROM(F, U, convert<F>(a));
    case Op::float_to_signed: return FROM(S, F, to_integer<S>(a));
    default: return FROM(U, F, to_integer<U>(a));
  }
}

Handler conversion(Op op, bool is_double, bool is_long, unsigned varying) {
  if (is_double)
    return is_long ? conversion<double, u64>(op, varying) : conversion<double, u32>(op, varying);
  return is_long ? conversion<float, u64>(op, varying) : conversion<float, u32>(op, varying);
}

template <class V>
CLSCOPE_INLINE V low_24_signed(V value) {
  return V(as<i32>(value << 8) >> 8);
}

template <class V>
CLSCOPE_INLINE V byte_differences(V a, V b) {
  using Bytes = Vector<std::uint8_t, sizeof(V)>;
  const auto x = __builtin_bit_cast(Bytes, a);
  const auto y = __builtin_bit_cast(Bytes, b);
  const auto bytes =
      __builtin_bit_cast(V, __builtin_elementwise_max(x, y) - __builtin_elementwise_min(x, y));
  const V pairs = (bytes & 0x00ff00ff) + (bytes >> 8 & 0x00ff00ff);
  return (pairs & 0xffff) + (pairs >> 16);
}

template <class V>
CLSCOPE_INLINE V byte_means(V a, V b, V rounding) {
  return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & rounding & 0x01010101);
}

template <class T, bool YesIsArray, bool NoIsArray>
void select(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  const auto condition = read<Mask>(registers + step->a);
  const Operand<T, YesIsArray> yes(registers + step->b);
  const Operand<T, NoIsArray> no(registers + step->c);
  std::byte* result = registers + step->result;
#pragma unroll
  for (unsigned lane = 0; lane < kLanes; lane += kChunk) {
    write(result + lane * sizeof(T), blend(condition, lane, yes.at(lane), no.at(lane)));
  }
  CLSCOPE_NEXT;
}

// Serves masks, and scalars too, because a condition that all lanes share is all ones or zero.
void select_bits(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  const auto condition = read<Mask>(registers + step->a);
  write(registers + step->result, (condition & read<Mask>(registers + step->b)) |
                                      (~condition & read<Mask>(registers + step->c)));
  CLSCOPE_NEXT;
}

// A scalar of 32 bits is read as it was written, or the host could not forward the store.
void select_scalar_32(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  write(registers + step->result,
        read<u32>(registers + (read<Mask>(registers + step->a) != 0 ? step->b : step->c)));
  CLSCOPE_NEXT;
}

template <class T>
Handler selection(unsigned varying) {
  if (varying == 0) return sizeof(T) == 4 ? select_scalar_32 : select_bits;
  constexpr Handler kForms[] = {select<T, false, false>, select<T, true, false>,
                                select<T, false, true>, select<T, true, true>};
  return kForms[varying >> 1];
}

}  // namespace

Handler arithmetic(Op op, Type type, Width source, unsigned varying) {
  const bool from_64 = source == Width::b64;
  if (type == Type::b1) return op == Op::select ? select_bits : on_integers<u64>(op, 0);
  switch (op) {
    case Op::select:
      return type == Type::i32 || type == Type::f32 ? selection<u32>(varying)
                                                    : selection<u64>(varying);
    case Op::mul24_u: return BINARY(u32, (a & 0xffffff) * (b & 0xffffff));
    case Op::mul24_s: return BINARY(u32, low_24_signed(a) * low_24_signed(b));
    case Op::sad: return TERNARY(u32, c + byte_differences(a, b));
    case Op::sad_high: return TERNARY(u32, c + (byte_differences(a, b) << 16));
    case Op::lerp: return TERNARY(u32, byte_means(a, b, c));
    // Decoding passes the number of spare bits as a second operand.
    case Op::sign_extend_low: return BINARY(i32, as<i32>(as<u32>(a) << as<u32>(b)) >> b);
    case Op::exp2: return UNARY(float, exp2_of(a));
    case Op::log2: return UNARY(float, log2_of(a));
    case Op::sin: return UNARY(float, sine(a, 0));
    case Op::cos: return UNARY(float, sine(a, 0.5F));
    case Op::zext: return FROM(u64, u32, convert<u64>(a));
    case Op::sext: return FROM(i64, i32, convert<i64>(a));
    case Op::low: return FROM(u32, u64, convert<u32>(a));
    case Op::high: return FROM(u32, u64, convert<u32>(a >> 32));
    case Op::pack:
      return pick<RULE((auto a, auto b), convert<u64>(a) | convert<u64>(b) << 32), u64, u32, u32>(
          varying);
    case Op::float_resize:
      return from_64 ? FROM(float, double, convert<float>(a))
                     : FROM(double, float, convert<double>(a));
    case Op::signed_to_float:
    case Op::unsigned_to_float: return conversion(op, type == Type::f64, from_64, varying);
    case Op::float_to_signed:
    case Op::float_to_unsigned: return conversion(op, from_64, type == Type::i64, varying);
    case Op::half_to_float: return FROM(float, u32, from_half(a));
    case Op::float_to_half:
      return from_64 ? FROM(u32, double, to_half(a)) : FROM(u32, float, to_half(a));
    default: break;
  }
  switch (type) {
    case Type::i32: return on_integers<u32>(op, varying);
    case Type::i64: return on_integers<u64>(op, varying);
    case Type::f32: return on_floats<float>(op, varying);
    default: return on_floats<double>(op, varying);
  }
}

}  // namespace clscope::sim::CLSCOPE_ISA
