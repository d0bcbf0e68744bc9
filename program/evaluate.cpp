#include "program/evaluate.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace clscope::program {
namespace {

using Bits = std::uint64_t;

template <class U>
Bits on_integers(Op op, U a, U b, U c) {
  using S = std::make_signed_t<U>;
  constexpr unsigned kWidth = 8 * sizeof(U);
  const auto x = static_cast<S>(a);
  const auto y = static_cast<S>(b);
  const unsigned count = b % kWidth;
  switch (op) {
    case Op::add: return U(a + b);
    case Op::sub: return U(a - b);
    case Op::mul: return U(a * b);
    case Op::mulhi_u: return U(__uint128_t{a} * b >> kWidth);
    case Op::mulhi_s: return U(__int128_t{x} * y >> kWidth);
    case Op::udiv: return b == 0 ? ~U{0} : a / b;
    case Op::sdiv: return y == 0 ? ~U{0} : y == -1 ? U(0 - a) : U(x / y);
    case Op::urem: return b == 0 ? a : a % b;
    case Op::srem: return y == 0 ? a : y == -1 ? 0 : U(x % y);
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::shl: return U(a << count);
    case Op::lshr: return a >> count;
    case Op::ashr: return U(x >> count);
    case Op::funnel_right: return U((__uint128_t{a} << kWidth | b) >> c % kWidth);
    case Op::smin: return U(std::min(x, y));
    case Op::smax: return U(std::max(x, y));
    case Op::umin: return std::min(a, b);
    case Op::umax: return std::max(a, b);
    case Op::popcount: return std::popcount(a);
    case Op::clz: return std::countl_zero(a);
    case Op::ctz: return std::countr_zero(a);
    case Op::bit_reverse: return __builtin_bitreverse64(a) >> (64 - kWidth);
    case Op::eq: return Bits{a == b};
    case Op::ne: return Bits{a != b};
    case Op::ult: return Bits{a < b};
    case Op::ule: return Bits{a <= b};
    case Op::slt: return Bits{x < y};
    default: return Bits{x <= y};
  }
}

// Converts between bits and floats of one size, flushing subnormal numbers if asked to.
template <class F>
struct Floats {
  using U = std::conditional_t<sizeof(F) == 4, std::uint32_t, std::uint64_t>;
  bool flushes = false;

  F flushed(F value) const {
    return flushes && std::abs(value) < std::numeric_limits<F>::min() ? std::copysign(F{0}, value)
                                                                      : value;
  }
  F in(Bits bits) const { return flushed(std::bit_cast<F>(static_cast<U>(bits))); }
  Bits out(F value) const { return std::bit_cast<U>(flushed(value)); }
};

template <class F>
Bits on_floats(Op op, Floats<F> as, Bits first, Bits second, Bits third) {
  constexpr Bits kSign = Bits{1} << (8 * sizeof(F) - 1);
  const F a = as.in(first);
  const F b = as.in(second);
  int exponent = 0;
  switch (op) {
    case Op::feq: return Bits{a == b};
    case Op::fne: return Bits{a != b};
    case Op::flt: return Bits{a < b};
    case Op::fle: return Bits{a <= b};
    case Op::fnlt: return Bits{!(a < b)};
    case Op::fnle: return Bits{!(a <= b)};
    case Op::fadd: return as.out(a + b);
    case Op::fsub: return as.out(a - b);
    case Op::fmul: return as.out(a * b);
    case Op::fdiv: return as.out(a / b);
    case Op::fma: return as.out(std::fma(a, b, as.in(third)));
    case Op::fmad: return as.out(as.flushed(a * b) + as.in(third));
    case Op::fneg: return first ^ kSign;
    case Op::fabs: return first & ~kSign;
    case Op::fmin: return as.out(std::isnan(b) || a < b ? a : b);
    case Op::fmax: return as.out(std::isnan(b) || a > b ? a : b);
    case Op::sqrt: return as.out(std::sqrt(a));
    case Op::rcp: return as.out(1 / a);
    case Op::rsqrt: return as.out(1 / std::sqrt(a));
    case Op::exp2: return as.out(std::exp2(a));
    case Op::log2: return as.out(std::log2(a));
    case Op::sin: return as.out(std::sin(a));
    case Op::cos: return as.out(std::cos(a));
    case Op::floor: return as.out(std::floor(a));
    case Op::ceil: return as.out(std::ceil(a));
    case Op::ftrunc: return as.out(std::trunc(a));
    case Op::rint: return as.out(std::nearbyint(a));
    case Op::ldexp: return as.out(std::ldexp(a, static_cast<std::int32_t>(second)));
    case Op::frexp_mantissa: return as.out(std::frexp(a, &exponent));
    default:
      if (std::isfinite(a)) std::frexp(a, &exponent);
      return static_cast<std::uint32_t>(exponent);
  }
}

template <class I>
Bits saturated(double value) {
  using Limits = std::numeric_limits<I>;
  const I whole = std::isnan(value)                             ? 0
                  : value <= static_cast<double>(Limits::min()) ? Limits::min()
                  : value >= static_cast<double>(Limits::max()) ? Limits::max()
                                                                : static_cast<I>(value);
  return static_cast<std::make_unsigned_t<I>>(whole);
}

double from_half(Bits half) {
  const int exponent = static_cast<int>(half >> 10 & 31);
  const auto fraction = static_cast<double>(half & 1023);
  const double size = exponent == 31  ? (fraction == 0 ? HUGE_VAL : NAN)
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(fraction + 1024, exponent - 25);
  return (half & 0x8000) != 0 ? -size : size;
}

Bits to_half(double value) {
  const Bits sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isnan(value)) return sign | 0x7e00;
  if (std::abs(value) >= 65520) return sign | 0x7c00;
  // A significand that rounds up to 2048 carries into the exponent, as it should.
  const int exponent = std::max(std::ilogb(value), -14);
  const double significand = std::nearbyint(std::ldexp(std::abs(value), 10 - exponent));
  return sign | ((Bits(exponent + 14) << 10) + static_cast<Bits>(significand));
}

Bits conversion(const Evaluated& operation, Bits a) {
  const Floats<float> singles{operation.flushes_subnormals};
  const Floats<double> doubles;
  const bool from_64 = operation.operand_width == Width::b64;
  const bool to_64 = width_of(operation.type) == Width::b64;
  const auto as_float = [&](auto number) {
    return to_64 ? doubles.out(static_cast<double>(number))
                 : singles.out(static_cast<float>(number));
  };
  const double real = from_64 ? doubles.in(a) : singles.in(a);
  switch (operation.op) {
    case Op::float_resize: return as_float(real);
    case Op::half_to_float: return as_float(from_half(a));
    case Op::float_to_half: return to_half(real);
    case Op::unsigned_to_float: return as_float(a);
    case Op::signed_to_float:
      return as_float(from_64 ? static_cast<std::int64_t>(a) : static_cast<std::int32_t>(a));
    case Op::float_to_signed:
      return to_64 ? saturated<std::int64_t>(real) : saturated<std::int32_t>(real);
    default: return to_64 ? saturated<std::uint64_t>(real) : saturated<std::uint32_t>(real);
  }
}

std::uint32_t sign_extended(Bits value, unsigned bits) {
  return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}

std::uint32_t on_bytes(Op op, Bits a, Bits b, Bits c) {
  std::uint32_t result = op == Op::lerp ? 0 : c;
  for (unsigned bit = 0; bit < 32; bit += 8) {
    const auto [least, most] = std::minmax({a >> bit & 0xff, b >> bit & 0xff});
    result += op == Op::lerp ? (least + most + (c >> bit & 1)) / 2 << bit
                             : (most - least) << (op == Op::sad_high ? 16 : 0);
  }
  return result;
}

}  // namespace

bool can_evaluate(Op op) {
  const bool is_input = op == Op::argument || op == Op::object_address || op == Op::local_id ||
                        op == Op::group_id || op == Op::unwritten;
  return !is_input && !is_access(op) && !has_effect(op) && !crosses_lanes(op);
}

std::uint64_t evaluate(const Evaluated& operation, std::span<const std::uint64_t> operands) {
  const Bits a = operands[0];
  const Bits b = operands.size() > 1 ? operands[1] : 0;
  const Bits c = operands.size() > 2 ? operands[2] : 0;
  const Op op = operation.op;
  switch (op) {
    case Op::select: return a != 0 ? b : c;
    case Op::extract: return operands[std::min<Bits>(a + 1, operands.size() - 1)];
    case Op::mul24_u: return static_cast<std::uint32_t>((a & 0xffffff) * (b & 0xffffff));
    case Op::mul24_s: return std::uint32_t{sign_extended(a, 24) * sign_extended(b, 24)};
    case Op::sign_extend_low: return sign_extended(a, operation.immediate);
    case Op::sad:
    case Op::sad_high:
    case Op::lerp: return on_bytes(op, a, b, c);
    case Op::zext: return a;
    case Op::sext: return static_cast<std::int32_t>(a);
    case Op::low: return a & 0xffffffff;
    case Op::high: return a >> 32;
    case Op::pack: return a | b << 32;
    case Op::float_resize:
    case Op::half_to_float:
    case Op::float_to_half:
    case Op::unsigned_to_float:
    case Op::signed_to_float:
    case Op::float_to_signed:
    case Op::float_to_unsigned: return conversion(operation, a);
    default: break;
  }
  const bool is_wide = width_of(operation.type) == Width::b64;
  if (is_float(op)) {
    return is_wide ? on_floats<double>(op, {}, a, b, c)
                   : on_floats<float>(op, {operation.flushes_subnormals}, a, b, c);
  }
  return is_wide ? on_integers<std::uint64_t>(op, a, b, c)
                 : on_integers<std::uint32_t>(op, a, b, c);
}

}  // namespace clscope::program
