// Maths functions that the card has instructions for. libclc computes these in software, at many
// times the cost that AMD's compiler gives them.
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
#define BY_ELEMENT(n, name) \
  __attribute__((overloadable, const)) float name(float); \
  BUILTIN float##n name(float##n x) { \
    float##n result; \
    _Pragma("unroll") for (int i = 0; i < n; ++i) result[i] = name(x[i]); \
    return result; \
  }
EACH_VECTOR(BY_ELEMENT, sin)
EACH_VECTOR(BY_ELEMENT, cos)
EACH_VECTOR(BY_ELEMENT, tan)
