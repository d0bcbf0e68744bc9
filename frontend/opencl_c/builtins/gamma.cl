// tgamma. libclc's is exp(lgamma(x)), whose error grows with x to many times the 16 ulp allowed.
#include "library.h"

#define STIRLING_FROM 12

// `terms` is how many terms of the Taylor series reach the type's precision. Where |x| is at least
// `largest`, every result is zero or infinite.
#define TGAMMA(type, terms, largest) \
  /* The Taylor series of 1 / gamma(1 + z) (DLMF 5.7.1), then the recurrence, whose factors are exact. */ \
  static BUILTIN type gamma_near_zero(type x) { \
    const type series[] = {1, 0.5772156649015329, -0.6558780715202539, -0.04200263503409524, \
        0.16653861138229148, -0.04219773455554433, -0.009621971527876973, 0.0072189432466631, \
        -0.0011651675918590652, -0.00021524167411495098, 0.0001280502823881162, \
        -2.013485478078824e-5, -1.2504934821426706e-6, 1.133027231981696e-6, -2.056338416977607e-7, \
        6.116095104481416e-9, 5.002007644469223e-9, -1.18127457048702e-9, 1.0434267116911005e-10, \
        7.782263439905071e-12}; \
    const type whole = rint(x), z = x - whole; \
    type inverse = 0, product = whole < 1 ? x : 1; \
    _Pragma("unroll") for (int i = terms - 1; i >= 0; --i) inverse = inverse * z + series[i]; \
    for (type k = 1; k < whole; ++k) product *= x - k; \
    for (type k = 1; k <= -whole; ++k) product *= x + k; \
    return whole < 1 ? 1 / (inverse * product) : product / inverse; \
  } \
  /* Stirling's series (DLMF 5.11.1), reflected for x < 0. The power is in two halves, which cannot overflow. */ \
  static BUILTIN type gamma_by_stirling(type x) { \
    const type series[] = {1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188, -691.0 / 360360, 1.0 / 156}; \
    const type root_of_two_pi = 2.5066282746310007, pi = M_PI; \
    const type a = fmin(fabs(x), largest), small = 1 / a; \
    type sum = 0; \
    _Pragma("unroll") for (int i = terms / 3; i >= 0; --i) sum = sum * (small * small) + series[i]; \
    const type half_power = pow(a, a / 2 - 0.25f); \
    const type rest = half_power * exp(-a) * (root_of_two_pi * exp(sum * small)); \
    return x > 0 ? rest * half_power : pi / (a * sinpi(x) * rest) / half_power; \
  } \
  BUILTIN type tgamma(type x) { \
    if (x < 0 && x == rint(x)) return NAN; \
    return fabs(x) >= STIRLING_FROM ? gamma_by_stirling(x) : gamma_near_zero(x); \
  } \
  EACH_VECTOR(ONE_BY_ELEMENT, tgamma, type)
TGAMMA(float, 11, 45)
TGAMMA(double, 20, 190)

BUILTIN half tgamma(half x) { return tgamma((float)x); }
EACH_VECTOR(ONE_BY_ELEMENT, tgamma, half)
