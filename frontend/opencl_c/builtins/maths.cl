// The maths functions that replace libclc's: those that the card has instructions for, which libclc
// computes in software at many times the cost, and those whose edge cases libclc gets wrong.
#include "library.h"

#define UNARY(n, type, name) BUILTIN type##n name(type##n x) { return __builtin_elementwise_##name(x); }
EACH_SIZE(UNARY, float, exp)
EACH_SIZE(UNARY, float, exp2)
EACH_SIZE(UNARY, float, exp10)
EACH_SIZE(UNARY, float, log)
EACH_SIZE(UNARY, float, log2)
EACH_SIZE(UNARY, float, log10)
EACH_SIZE(UNARY, double, sqrt)

#define FMA(n, type) BUILTIN type##n fma(type##n a, type##n b, type##n c) { return __builtin_elementwise_fma(a, b, c); }
EACH_SIZE(FMA, float)

// libclc's vector forms always pay for the reduction of huge arguments; its scalar ones branch.
__attribute__((overloadable, const)) float sin(float), cos(float), tan(float);
EACH_VECTOR(ONE_BY_ELEMENT, sin, float)
EACH_VECTOR(ONE_BY_ELEMENT, cos, float)
EACH_VECTOR(ONE_BY_ELEMENT, tan, float)

// split_library.cpp gives these names to libclc's own functions, so that ours can wrap them.
double libclc_pow(double, double) __asm("libclc._Z3powdd");
double libclc_powr(double, double) __asm("libclc._Z4powrdd");
float libclc_rootn(float, int) __asm("libclc._Z5rootnfi");

#define TWO_BY_ELEMENT(n, name, A, B) \
  BUILTIN A##n name(A##n a, B##n b) { \
    A##n result; \
    _Pragma("unroll") for (int i = 0; i < n; ++i) result[i] = name(a[i], b[i]); \
    return result; \
  }

// Beyond 2^80 every power has overflowed or underflowed, and libclc's product of y and log x would
// itself overflow.
static double bounded(double y) { return isfinite(y) ? clamp(y, -0x1p80, 0x1p80) : y; }
BUILTIN double pow(double x, double y) { return libclc_pow(x, bounded(y)); }
BUILTIN double powr(double x, double y) { return libclc_powr(x, bounded(y)); }
BUILTIN float rootn(float x, int n) { return n == 1 ? x : (n == -1 ? 1 / x : libclc_rootn(x, n)); }
EACH_VECTOR(TWO_BY_ELEMENT, pow, double, double)
EACH_VECTOR(TWO_BY_ELEMENT, powr, double, double)
EACH_VECTOR(TWO_BY_ELEMENT, rootn, float, int)

// libclc gives these functions the wrong sign where the argument x or the result y is zero.
#define FIX(type, symbol, name, fixed) \
  type libclc_##name##_##type(type) __asm("libclc._Z" symbol); \
  BUILTIN type name(type x) { const type y = libclc_##name##_##type(x), zero = 0; return fixed; } \
  EACH_VECTOR(ONE_BY_ELEMENT, name, type)
#define FIX_SIGNS(type, code) \
  FIX(type, "5sinpi" code, sinpi, y == 0 ? copysign(zero, x) : y) \
  FIX(type, "5cospi" code, cospi, y == 0 ? zero : y) \
  FIX(type, "5tanpi" code, tanpi, y == 0 ? copysign(zero, trunc(x / 2) * 2 == trunc(x) ? x : -x) : y)
FIX_SIGNS(half, "Dh")
FIX_SIGNS(float, "f")
FIX_SIGNS(double, "d")
FIX(double, "6asinpid", asinpi, x == zero ? x : y)
FIX(double, "6atanpid", atanpi, x == zero ? x : y)

// libclc's remainders take a subnormal for zero. This is long division, 8 bits at a time.
static float long_division(float x, float y, bool to_nearest, private int* quotient) {
  *quotient = 0;
  if (!isfinite(x) || isnan(y) || y == 0) return NAN;
  if (isinf(y)) return x;
  int x_exponent, y_exponent;
  uint left = frexp(fabs(x), &x_exponent) * 0x1p24f;
  const uint divisor = frexp(fabs(y), &y_exponent) * 0x1p24f;
  uint count = 0;
  float rest = fabs(x);
  if (rest >= fabs(y)) {
    for (int bits = x_exponent - y_exponent, step = 0; step != 0 || left >= divisor || bits != 0; step = min(bits, 8)) {
      bits -= step;
      count = (count << step) + (left << step) / divisor;
      left = (left << step) % divisor;
    }
    // Rounded as an integer, since the card may flush what is left.
    const bool goes_up = to_nearest && 2 * left + count % 2 > divisor;
    rest = ldexp((float)(int)(left - (goes_up ? divisor : 0)), y_exponent - 24);
    count += goes_up;
  } else if (to_nearest && 2 * rest > fabs(y)) {
    rest -= fabs(y);
    ++count;
  }
  *quotient = signbit(x) == signbit(y) ? count % 128 : -(count % 128);
  return signbit(x) ? -rest : rest;
}

BUILTIN float fmod(float x, float y) { int quotient; return long_division(x, y, false, &quotient); }
BUILTIN float remainder(float x, float y) { int quotient; return long_division(x, y, true, &quotient); }
EACH_VECTOR(TWO_BY_ELEMENT, fmod, float, float)
EACH_VECTOR(TWO_BY_ELEMENT, remainder, float, float)

#define REMQUO(n, space) \
  BUILTIN float##n remquo(float##n x, float##n y, space int##n* quotient) { \
    float##n result; \
    int##n counts; \
    _Pragma("unroll") for (int i = 0; i < vec_step(x) - (n + 0 == 3); ++i) { \
      ((private float*)&result)[i] = long_division(((private float*)&x)[i], ((private float*)&y)[i], true, (private int*)&counts + i); \
    } \
    *quotient = counts; \
    return result; \
  }
EACH_SIZE(REMQUO, private)
EACH_SIZE(REMQUO, local)
EACH_SIZE(REMQUO, global)
EACH_SIZE(REMQUO, generic)

// Written as masks and a product, these would become full multiplies wherever the optimiser finds
// that only the low 24 bits of a result are used.
uint multiply24_uint(uint, uint) __asm("llvm.amdgcn.mul.u24.i32");
int multiply24_int(int, int) __asm("llvm.amdgcn.mul.i24.i32");
#define MAD24(n, type) BUILTIN type##n mad24(type##n a, type##n b, type##n c) { return as_##type##n(as_uint##n(mul24(a, b)) + as_uint##n(c)); }
#define MUL24(type) \
  BUILTIN type mul24(type a, type b) { return multiply24_##type(a, b); } \
  EACH_VECTOR(TWO_BY_ELEMENT, mul24, type, type) \
  EACH_SIZE(MAD24, type)
MUL24(uint)
MUL24(int)

// libclc's form saturates some 64-bit results that fit.
BUILTIN long mad_sat(long a, long b, long c) {
  const ulong low = (ulong)a * b + c;
  const long high = mul_hi(a, b) + (c >> 63) + (low < (ulong)c);
  return high == (long)low >> 63 ? low : (high < 0 ? LONG_MIN : LONG_MAX);
}
EACH_VECTOR(THREE_BY_ELEMENT, mad_sat, long, long, long)
