// vstore_half with a rounding mode. libclc rounds to the nearest (rte) in software, where the card
// has an instruction. Rounding up (rtp) or down (rtn), it gives zero for a tiny value that must
// become the smallest subnormal half.
#include "library.h"

// The nearest half, moved by one step if it lies on the wrong side of x.
#define ROUNDING(type) \
  static BUILTIN half round_rtp(type x) { \
    const half nearest = x; \
    return nearest < x ? as_half((short)(as_short(nearest) + (as_short(nearest) < 0 ? -1 : 1))) : nearest; \
  } \
  static BUILTIN half round_rtn(type x) { return -round_rtp(-x); }
ROUNDING(float)
ROUNDING(double)
static half round_rte(float x) { return x; }

#define STORE(n, name, stride, mode, type, space) \
  BUILTIN void name##n##_##mode(type##n x, size_t offset, space half* to) { \
    _Pragma("unroll") for (int i = 0; i < n; ++i) to[offset * (stride) + i] = round_##mode(x[i]); \
  }
#define VECTOR_STORES(n, ...) \
  STORE(n, vstore_half, n, __VA_ARGS__) \
  STORE(n, vstorea_half, n == 3 ? 4 : n, __VA_ARGS__)
#define STORES(mode, type, space) \
  BUILTIN void vstore_half_##mode(type x, size_t offset, space half* to) { to[offset] = round_##mode(x); } \
  EACH_VECTOR(VECTOR_STORES, mode, type, space)
#define EACH_SPACE(...) \
  STORES(__VA_ARGS__, global) STORES(__VA_ARGS__, local) STORES(__VA_ARGS__, private) STORES(__VA_ARGS__, generic)
EACH_SPACE(rte, float)
EACH_SPACE(rtp, float)
EACH_SPACE(rtn, float)
EACH_SPACE(rtp, double)
EACH_SPACE(rtn, double)
