// The operations that take more than an operator, for any number of lanes.
#pragma once

#include <type_traits>

#include "sim/exec/interpreter/simd/lanes.h"

namespace clscope::sim::CLSCOPE_ISA {

template <class V>
inline constexpr unsigned kBits = 8 * sizeof(Element<V>);
template <class V>
using Bits = Like<std::conditional_t<kBits<V> == 32, i32, i64>, V>;

template <class V>
CLSCOPE_INLINE V fused(V a, V b, V c) {
  return __builtin_elementwise_fma(a, b, c);
}

template <class V, class Rule>
CLSCOPE_INLINE V lane_by_lane(V a, V b, Rule rule) {
  Element<V> results[kCount<V>];
#pragma nounroll
  for (unsigned lane = 0; lane < kCount<V>; ++lane) results[lane] = rule(a[lane], b[lane]);
  return read<V>(results);
}

template <class V>
CLSCOPE_INLINE V multiply_high(V a, V b) {
  using T = Element<V>;
  if constexpr (kBits<V> == 32) {
    using Wide = std::conditional_t<std::is_signed_v<T>, i64, u64>;
    return convert<T>(convert<Wide>(a) * convert<Wide>(b) >> 32);
  } else {
    // From the products of halves, which the host can make in every lane at once.
    const auto x = as<u64>(a);
    const auto y = as<u64>(b);
    constexpr u64 kLow = 0xffffffff;
    const auto first = (x >> 32) * (y & kLow) + ((x & kLow) * (y & kLow) >> 32);
    const auto second = (x & kLow) * (y >> 32) + (first & kLow);
    const auto high = (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32);
    if constexpr (!std::is_signed_v<T>) return high;
    return V(high - (as<u64>(a < 0) & y) - (as<u64>(b < 0) & x));
  }
}

// A double holds the quotient of two 32-bit integers closely enough for its whole part to be right.
template <class V>
CLSCOPE_INLINE V divide(V a, V b) {
  using T = Element<V>;
  const V divisor = b == 0 || b == T(-1) ? splat<V>(1) : b;
  V quotient;
  if constexpr (kBits<V> == 32) {
    quotient = convert<T>(convert<double>(a) / convert<double>(divisor));
  } else {
    quotient = lane_by_lane(a, divisor, [](T x, T y) { return x / y; });
  }
  const V by_all_ones =
      std::is_signed_v<T> ? V(0 - as<std::make_unsigned_t<T>>(a)) : V(a == T(-1)) & 1;
  return b == 0 ? splat<V>(T(-1)) : (b == T(-1) ? by_all_ones : quotient);
}

template <class V>
CLSCOPE_INLINE V remainder_of(V a, V b) {
  using Unsigned = std::make_unsigned_t<Element<V>>;
  return V(as<Unsigned>(a) - as<Unsigned>(divide(a, b)) * as<Unsigned>(b));
}

template <class T, class V>
CLSCOPE_INLINE Like<T, V> to_integer(V x) {
  using R = Like<T, V>;
  using F = Element<V>;
  constexpr T kHighest = std::is_signed_v<T> ? T(~std::make_unsigned_t<T>(0) >> 1) : T(-1);
  constexpr F kBeyond = F((kHighest >> 1) + 1) * 2;
  constexpr F kLowest = std::is_signed_v<T> ? -kBeyond : 0;
  const R whole = convert<T>(x < kBeyond ? greatest(x, splat<V>(kLowest)) : splat<V>(0));
  return convert<Element<Bits<R>>>(x >= kBeyond) < 0 ? splat<R>(kHighest) : whole;
}

// A double as a float that rounds to the same half: towards zero, with the last bit set if inexact.
template <class V>
CLSCOPE_INLINE Like<float, V> rounded_to_odd(V x) {
  const Like<float, V> nearest = convert<float>(x);
  const V size = __builtin_elementwise_abs(x);
  const V kept = __builtin_elementwise_abs(convert<double>(nearest));
  return as<float>((as<i32>(nearest) + convert<i32>(kept > size)) |
                   (convert<i32>(kept > size || kept < size) & 1));
}

template <class V>
CLSCOPE_INLINE Like<u32, V> to_half(V x) {
  if constexpr (kBits<V> == 64) {
    return to_half(rounded_to_odd(x));
  } else {
    return convert<u32>(as<u16>(convert<_Float16>(x)));
  }
}

template <class V>
CLSCOPE_INLINE Like<float, V> from_half(V bits) {
  return convert<float>(as<_Float16>(convert<u16>(bits)));
}

// These two give the other operand if one is a NaN.
template <class V>
CLSCOPE_INLINE V minimum(V a, V b) {
  return __builtin_elementwise_abs(b) >= 0 ? least(a, b) : a;
}

template <class V>
CLSCOPE_INLINE V maximum(V a, V b) {
  return __builtin_elementwise_abs(b) >= 0 ? greatest(a, b) : a;
}

template <class V>
struct Format {
  static constexpr int kMantissa = kBits<V> == 32 ? 23 : 52;
  static constexpr int kBias = kBits<V> == 32 ? 127 : 1023;
};

template <class V, class N>
CLSCOPE_INLINE V power_of_two(N exponent) {
  return V((convert<Element<Bits<V>>>(exponent) + Format<V>::kBias) << Format<V>::kMantissa);
}

template <class V>
CLSCOPE_INLINE V load_exponent(V x, Like<i32, V> exponent) {
  using N = Like<i32, V>;
  constexpr int kBias = Format<V>::kBias;
  if (!any(exponent < 1 - kBias || exponent > kBias)) return x * power_of_two<V>(exponent);
  if constexpr (kBits<V> == 32) {
    const N bounded = least(greatest(exponent, splat<N>(-400)), splat<N>(400));
    return convert<float>(convert<double>(x) * power_of_two<Like<double, V>>(bounded));
  } else {
    // A step down leaves room for a whole mantissa, so that only the last product rounds.
    for (int step = 0; step < 2; ++step) {
      const N down = (exponent < 1 - kBias) & (1 - kBias + Format<V>::kMantissa + 1);
      const N part = exponent > kBias ? splat<N>(kBias) : down;
      x *= power_of_two<V>(part);
      exponent -= part;
    }
    return x * power_of_two<V>(least(greatest(exponent, splat<N>(1 - kBias)), splat<N>(kBias)));
  }
}

// x = mantissa * 2^exponent, with the mantissa from 0.5 up to 1. As on the card, zero, an infinity
// and a NaN are their own mantissa, with exponent 0.
template <class V>
struct Split {
  CLSCOPE_INLINE explicit Split(V x) {
    using B = Bits<V>;
    constexpr int kMantissa = Format<V>::kMantissa;
    constexpr Element<B> kBias = Format<V>::kBias;
    constexpr Element<B> kField = 2 * kBias + 1;
    const B is_tiny = (B(x) >> kMantissa & kField) == 0;
    const B bits = B(is_tiny < 0 ? x * Element<V>(0x1p64) : x);
    const B field = bits >> kMantissa & kField;
    const B is_special = field == 0 || field == kField;
    mantissa = is_special < 0 ? x : V((bits & ~(kField << kMantissa)) | (kBias - 1) << kMantissa);
    exponent = convert<i32>((field - (kBias - 1) - (is_tiny & 64)) & ~is_special);
  }
  V mantissa;
  Like<i32, V> exponent;
};

template <class V, class... Rest>
CLSCOPE_INLINE V polynomial(V x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return splat<V>(static_cast<float>(first));
  } else {
    return fused(polynomial(x, rest...), x, splat<V>(static_cast<float>(first)));
  }
}

inline constexpr double kLn2 = 0.693147180559945309417;
inline constexpr double kPi = 3.14159265358979323846;

// The n-th coefficient of the series of e^(a x).
consteval double series(double a, int n) { return n == 0 ? 1 : series(a, n - 1) * a / n; }

template <class V>
CLSCOPE_INLINE V exp2_of(V x) {
  const V bounded = least(greatest(x, splat<V>(-160)), splat<V>(130));
  const V whole = __builtin_elementwise_roundeven(bounded);
  const V power = polynomial(bounded - whole, 1, kLn2, series(kLn2, 2), series(kLn2, 3),
                             series(kLn2, 4), series(kLn2, 5), series(kLn2, 6), series(kLn2, 7));
  const Like<i32, V> exponent = convert<i32>(whole);
  const V result =
      power * power_of_two<V>(exponent >> 1) * power_of_two<V>(exponent - (exponent >> 1));
  return __builtin_elementwise_abs(x) >= 0 ? result : x;
}

// ln(1 + f) = 2 atanh(s), with s = f / (2 + f).
template <class V>
CLSCOPE_INLINE V log2_of(V x) {
  constexpr auto kHead = static_cast<float>(1 / kLn2);
  constexpr auto kTail = static_cast<float>(1 / kLn2 - kHead);
  const Split<V> parts(x);
  const Like<i32, V> is_low = parts.mantissa < 0.70710678F;
  const V f = (is_low < 0 ? parts.mantissa * 2 : parts.mantissa) - 1;
  const V s = f / (f + 2);
  const V z = s * s;
  const V excess = s * fused(z, polynomial(z, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9), -f);
  const V result = fused(f, splat<V>(kHead), fused(excess, splat<V>(kHead), f * kTail)) +
                   convert<float>(parts.exponent + is_low);
  // The compiler may test for zero by the bits, and so miss a subnormal that is being flushed.
  const V special =
      x < 0 ? splat<V>(__builtin_nanf("")) : (x < 1 ? splat<V>(-__builtin_inff()) : x);
  return parts.mantissa >= 0.5F && parts.mantissa < 1 ? result : special;
}

// sin(x + turn * pi), for a turn of 0 or 0.5.
template <class V>
CLSCOPE_INLINE V sine(V x, float turn) {
  constexpr auto kHead = static_cast<float>(kPi);
  constexpr auto kTail = static_cast<float>(kPi - kHead);
  const V whole = __builtin_elementwise_roundeven(
      fused(x, splat<V>(static_cast<float>(1 / kPi)), splat<V>(turn)));
  const V r = fused(turn - whole, splat<V>(kTail), fused(turn - whole, splat<V>(kHead), x));
  const V value = r * polynomial(r * r, 1, -series(1, 3), series(1, 5), -series(1, 7), series(1, 9),
                                 -series(1, 11), series(1, 13));
  return V(as<u32>(value) ^ as<u32>(to_integer<i32>(whole)) << 31);
}

}  // namespace clscope::sim::CLSCOPE_ISA
