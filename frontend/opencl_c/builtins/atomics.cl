// The atomic functions that libclc lacks.
#include "library.h"

// cl_ext_atomic_counters_32. A counter is an offset in the GDS, which the back end sees as the LDS.
struct __clscope_counter32;
#define COUNT(name, by) \
  INLINE uint name(local struct __clscope_counter32* counter) { \
    return atomic_add((volatile local uint*)counter, by); \
  }
COUNT(__clscope_count_up, 1)
COUNT(__clscope_count_down, -1)

// atomic_fetch_add and atomic_fetch_sub on an atomic_uintptr_t take a signed ptrdiff_t.
#define STEP(name, space) \
  BUILTIN ulong name(volatile space atomic_ulong*, ulong); \
  BUILTIN ulong name##_explicit(volatile space atomic_ulong*, ulong, memory_order); \
  BUILTIN ulong name##_explicit(volatile space atomic_ulong*, ulong, memory_order, memory_scope); \
  BUILTIN ulong name(volatile space atomic_ulong* at, long by) { return name(at, (ulong)by); } \
  BUILTIN ulong name##_explicit(volatile space atomic_ulong* at, long by, memory_order order) { \
    return name##_explicit(at, (ulong)by, order); \
  } \
  BUILTIN ulong name##_explicit(volatile space atomic_ulong* at, long by, memory_order order, memory_scope scope) { \
    return name##_explicit(at, (ulong)by, order, scope); \
  }
STEP(atomic_fetch_add, generic)
STEP(atomic_fetch_sub, generic)
